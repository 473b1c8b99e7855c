/* The usual forms of one number, for where there is no batch: in a record, or at a list's end. Each reader returns the
 * number's end, or NULL to leave it to the full rules. A closing bracket lies ahead, so loops over digits need no other
 * bound. */
#pragma once

#include "core/base/double_bits.h"
#include "core/base/text.h"
#include "core/numbers/digits.h"
#include "core/numbers/single.h"

#include <math.h>

/* Up to seven digits, with no branch on how many there are. It reads 8 bytes. */
TD_INLINE const char *td_take_short_number(const char *at, uint64_t *value) {
    uint64_t word = td_load_word(at) ^ td_in_every_byte('0'); /* a digit's value, or else 10 or more */

    /* 10 + 0x76 is 0x80, so a byte that is no digit has its top bit set, before or after the sum. The last byte always
     * counts as one. */
    uint64_t not_digits = ((word + td_in_every_byte(0x76)) | word) & td_in_every_byte(0x80);
    int count = __builtin_ctzll(not_digits | 1ULL << 63) / 8;
    *value = td_join_digits(word << 8 << (56 - 8 * count), 10); /* drops the rest, and leaves leading zeros */
    return at + count;
}

/* Appends digits to *value, which wraps past 19 of them. */
TD_INLINE const char *td_take_digits(const char *at, uint64_t *value) {
    for (; td_is_digit(*at); at++) *value = *value * 10 + (uint64_t)(*at - '0');
    return at;
}

/* With &, since whether a number starts with 0 is as good as random. */
TD_INLINE bool td_is_whole_part(const char *first, const char *end) {
    return (end > first) & ((*first != '0') | (end == first + 1));
}

TD_INLINE const char *td_quick_integer(const char *at, const char *end, int64_t lowest, int64_t highest,
                                       int64_t *value) {
    uint64_t magnitude = 0;
    if (end - at >= 8 && *at != '-') {
        const char *after = td_take_short_number(at, &magnitude);
        *value = (int64_t)magnitude;
        if (!td_is_digit(*after)) return td_is_whole_part(at, after) && *value <= highest ? after : NULL;
    }
    bool negative = *at == '-';
    const char *first = at + negative;
    at = td_take_digits(magnitude ? at + 7 : first, &magnitude);
    if (!td_is_whole_part(first, at) || at - first > 19 || magnitude > INT64_MAX) return NULL;
    *value = negative ? -(int64_t)magnitude : (int64_t)magnitude;
    return *value >= lowest && *value <= highest ? at : NULL;
}

/* The number parser is more lenient than JSON at the start and around the point. */
TD_INLINE const char *td_quick_float64(const char *at, const char *end, double *value) {
    const char *first = at + (*at == '-'), *point = td_take_digits(first, &(uint64_t){0});
    if (!td_is_whole_part(first, point) || (*point == '.' && !td_is_digit(point[1]))) return NULL;
    at = td_parse_float64(at, end, value);
    return fabs(*value) < 0x1p53 ? at : NULL;
}

/* Checking the grammar gathers the digits anyway, and their quotient as a double is within two units of the true value.
 * That settles the float32, unless it is that close to halfway between two. */
TD_INLINE const char *td_quick_float32(const char *start, const char *end, float *value) {
    // NOLINTBEGIN(bugprone-narrowing-conversions): each is an exact integer
    static const int64_t powers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                     1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};
    // NOLINTEND(bugprone-narrowing-conversions)
    uint64_t digits = 0, part;
    const char *first = start + (*start == '-'), *point = td_take_digits(first, &digits), *at = point;
    if (!td_is_whole_part(first, point) || end - point < 16) return NULL;
    if (*point == '.') {
        const char *middle = td_take_short_number(++point, &part);
        digits = digits * (uint64_t)powers[middle - point] + part;
        at = td_take_short_number(middle, &part);
        digits = digits * (uint64_t)powers[at - middle] + part;
        at = td_take_digits(at, &digits);
        if (at == point) return NULL;
    }
    if (at - first <= 19 && digits <= INT64_MAX && (*at | 0x20) != 'e') {
        double quotient = (double)(int64_t)digits / (double)powers[at - point];
        uint64_t bits = td_double_bits(quotient) | (uint64_t)(first - start) << 63;
        *value = (float)td_double_from_bits(bits);
        const uint64_t half = 1 << 28, margin = 4; /* of the 29 bits that a float32 drops */
        if (((bits + margin - half) & (2 * half - 1)) > 2 * margin) return at;
    }
    at = td_parse_float32(start, end, value);
    return isinf(*value) ? NULL : at;
}

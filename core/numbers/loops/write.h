/* Written one at a time, a number waits for each of its own divisions, and its length is a branch that cannot be
 * guessed. So a batch goes through three short passes, in which no number waits for another:
 *   1. find each number's digits, as integers below 10^8;
 *   2. spell all of those in vector registers, with leading zeros;
 *   3. copy each number's characters into place, with moves of a fixed size that the next number overwrites.
 * Padding and one-hots skip the passes, a group at a time. */
#pragma once

#include "core/base/double_bits.h"
#include "core/numbers/digits.h"
#include "core/numbers/isa.h"
#include "core/numbers/loops/eights.h"
#include "core/numbers/loops/float_digits.h"
#include "core/numbers/write.h"

/* Below, `dtype` is a constant: int64, uint64, float32 or float64. Functions that take it are compiled for each. */

enum { GROUP = 8, MOST_EIGHTS = 3 };

typedef struct {
    char *text, *at;
    uint16_t *next_start;
    td_separator separator;
} writer;

TD_INLINE void end_number(writer *w, char *end) {
    memcpy(end, w->separator.bytes, sizeof w->separator.bytes);
    w->at = end + w->separator.size;
    *w->next_start++ = (uint16_t)(w->at - w->text);
}

TD_INLINE char *after_sign(const writer *w, bool negative) {
    *w->at = '-';
    return w->at + negative;
}

TD_INLINE uint64_t bits_at(const void *values, size_t i, td_dtype dtype) {
    if (dtype == TD_FLOAT32) return td_float_bits(TD_LOAD(float32, values, i));
    return dtype == TD_FLOAT64 ? td_double_bits(TD_LOAD(float64, values, i)) : TD_LOAD(uint64, values, i);
}

/* Each number of a batch has the same count of eights, the highest first. Spelling turns each into its characters, in
 * place. Copies may read past the last. */
typedef uint64_t spelling[MOST_EIGHTS * (TD_WRITE_BATCH + LANES)];

TD_INLINE void spell(uint64_t *eights, size_t count) {
    memcpy(eights + count, &(words){0}, sizeof(words));
    for (size_t i = 0; i < count; i += LANES) {
        bytes characters = spell_eights(load_words(eights + i));
        memcpy(eights + i, &characters, sizeof characters);
    }
}

/* A bit for each character that is not '0', of two or three eights. */
TD_INLINE uint64_t find_nonzero(const char *characters, int eights) {
    uint64_t zeros = td_byte_mask((td_bytes16)(td_load_bytes16(characters) == '0'));
    if (eights == 3) zeros |= td_byte_mask((td_bytes16)(td_load_bytes16(characters + 8) == '0')) << 8;
    return zeros ^ ((1ULL << 8 * eights) - 1);
}

TD_INLINE bool is_negative(uint64_t bits, td_dtype dtype) {
    return dtype != TD_UINT64 && bits >> (dtype == TD_FLOAT32 ? 31 : 63);
}

TD_INLINE uint64_t magnitude_of(uint64_t bits, td_dtype dtype) {
    uint64_t if_negative = -(uint64_t)is_negative(bits, dtype);
    return (bits ^ if_negative) - if_negative;
}

TD_INLINE void write_integers_of(writer *w, const uint64_t *values, size_t count, td_dtype dtype, int eights) {
    spelling s;
    for (size_t i = 0; i < count; i++) split_into_eights(s + i * eights, magnitude_of(values[i], dtype), eights);
    spell(s, count * eights);
    for (size_t i = 0; i < count; i++) {
        const char *characters = (const char *)(s + i * eights);
        int width = 8 * eights, zeros; /* the last digit stays, even if it is a zero */
        if (eights == 1)
            zeros = __builtin_ctzll((td_load_word(characters) ^ td_in_every_byte('0')) | 1ULL << 56) / 8;
        else
            zeros = __builtin_ctzll(find_nonzero(characters, eights) | 1ULL << (width - 1));
        char *out = after_sign(w, is_negative(values[i], dtype));
        memcpy(out, characters + zeros, (size_t)width);
        end_number(w, out + width - zeros);
    }
}

TD_INLINE void write_integers(writer *w, const uint64_t *values, size_t count, td_dtype dtype) {
    uint64_t bound = 0;
    for (size_t i = 0; i < count; i++) bound |= magnitude_of(values[i], dtype);
    if (bound < TEN_TO_EIGHT)
        write_integers_of(w, values, count, dtype, 1);
    else if (bound < (uint64_t)TEN_TO_EIGHT * TEN_TO_EIGHT)
        write_integers_of(w, values, count, dtype, 2);
    else
        write_integers_of(w, values, count, dtype, 3);
}

/* Like 1.5e-7. `digits` are `count` characters, and the first has the weight 10^-exponent. */
TD_INLINE char *write_tiny(char *out, const char *digits, int count, int exponent) {
    out[0] = digits[0];
    out[1] = '.';
    memcpy(out + 2, digits + 1, 16);
    out += count + (count > 1);
    memcpy(out, (char[]){'e', '-', (char)('0' + exponent / 10)}, 3);
    out += 2 + (exponent >= 10);
    *out = (char)('0' + exponent % 10);
    return out + 1;
}

TD_INLINE void write_floats(writer *w, const void *values, size_t count, td_dtype dtype) {
    enum { MOST_ZEROS_AFTER_POINT = 3 };
    const bool single = dtype == TD_FLOAT32;
    const int eights = single ? 2 : 3, width = 8 * eights;
    spelling s;
    uint8_t decimals[TD_WRITE_BATCH];
    if (single)
        find_float32_digits(s, decimals, values, count);
    else
        find_float64_digits(s, decimals, values, count);
    spell(s, count * eights);
    for (size_t i = 0; i < count; i++) {
        const char *characters = (const char *)(s + i * eights);
        uint64_t nonzero = find_nonzero(characters, eights);
        int point = width - decimals[i], first = __builtin_ctzll(nonzero | 1ULL << (width - 1));
        char *out = after_sign(w, is_negative(bits_at(values, i, dtype), dtype));
        if (__builtin_expect(first - point <= MOST_ZEROS_AFTER_POINT, 1)) {
            /* Each side of the point has at least one digit. */
            int whole_size = point - first > 1 ? point - first : 1;
            int end = 64 - __builtin_clzll(nonzero | 1ULL << point);
            memcpy(out, characters + point - whole_size, single ? 8 : 16);
            out[whole_size] = '.';
            memcpy(out + whole_size + 1, characters + point, (size_t)width);
            end_number(w, out + whole_size + 1 + (end - point));
        } else if (decimals[i] != FOR_LIBRARY) {
            int end = 64 - __builtin_clzll(nonzero);
            end_number(w, write_tiny(out, characters + first, end - first, first - point + 1));
        } else {
            end_number(w, td_write_number(w->at, dtype, values, i));
        }
    }
}

/* The value of a float from 0.0 to 9.0 with no fraction; for any other, more than 9. Adding 2^23 or 2^52 leaves a
 * small whole number in the lowest bits. */
TD_INLINE uint64_t as_digit(const void *values, size_t i, td_dtype dtype) {
    if (dtype == TD_FLOAT32) {
        float value = TD_LOAD(float32, values, i), shifted = value + 0x1p23F;
        bool is_whole = td_float_bits(shifted - 0x1p23F) == td_float_bits(value);
        return (td_float_bits(shifted) - td_float_bits(0x1p23F)) | -(uint32_t)!is_whole;
    }
    double value = TD_LOAD(float64, values, i), shifted = value + 0x1p52;
    bool is_whole = td_double_bits(shifted - 0x1p52) == td_double_bits(value);
    return (td_double_bits(shifted) - td_double_bits(0x1p52)) | -(uint64_t)!is_whole;
}

/* Whether the group at `first` is all like 1.0. If so, `texts` has the four characters of each, with its comma. */
TD_INLINE bool spell_single_digits(uint32_t *texts, const void *values, size_t first, td_dtype dtype) {
    if (as_digit(values, first, dtype) > 9) return false;
    uint64_t beyond = 0;
#pragma GCC unroll 1 /* or it is unrolled before it can be vectorised */
    for (size_t i = 0; i < GROUP; i++) {
        uint64_t digit = as_digit(values, first + i, dtype);
        beyond |= digit | (digit + 6); /* both are below 16 just if the digit is below 10 */
        texts[i] = (uint32_t)digit + (',' << 24 | '0' << 16 | '.' << 8 | '0');
    }
    return beyond < 16;
}

TD_INLINE void write_single_digits(writer *w, const uint32_t *texts) {
    memcpy(w->at, texts, GROUP * sizeof *texts);
    uint16_t start = (uint16_t)(w->at - w->text);
    for (size_t i = 0; i < GROUP; i++) w->next_start[i] = (uint16_t)(start + (i + 1) * sizeof *texts);
    w->at += GROUP * sizeof *texts;
    w->next_start += GROUP;
}

/* Whether each of the group at `first` equals the value before it. */
TD_INLINE bool repeats(const void *values, size_t first, td_dtype dtype) {
    if (first == 0 || bits_at(values, first, dtype) != bits_at(values, first - 1, dtype)) return false;
    uint64_t differences = 0;
    for (size_t i = 1; i < GROUP; i++) differences |= bits_at(values, first + i, dtype) ^ bits_at(values, first, dtype);
    return differences == 0;
}

TD_INLINE void repeat_last(writer *w) {
    char item[TD_LONGEST_NUMBER + TD_LONGEST_SEPARATOR];
    uint16_t start = w->next_start[-2], size = (uint16_t)(w->next_start[-1] - start);
    memcpy(item, w->text + start, sizeof item);
#pragma GCC unroll 2 /* unrolled in full, its sums spill out of the registers */
    for (size_t i = 0; i < GROUP; i++, w->at += size) {
        memcpy(w->at, item, 16);
        if (size > 16) memcpy(w->at + 16, item + 16, sizeof item - 16);
        *w->next_start++ = (uint16_t)(start + (i + 2) * size);
    }
}

TD_INLINE void write_batch(writer w, const void *values, size_t count, td_dtype dtype) {
    const bool is_float = dtype == TD_FLOAT32 || dtype == TD_FLOAT64;
    for (size_t group = 0, unwritten = 0; unwritten < count; group += GROUP) {
        uint32_t texts[GROUP];
        bool is_tail = group + GROUP > count;
        bool is_digits =
            !is_tail && is_float && w.separator.size == 1 && spell_single_digits(texts, values, group, dtype);
        if (!is_tail && !is_digits && !repeats(values, group, dtype)) continue;

        const char *waiting = (const char *)values + unwritten * (dtype == TD_FLOAT32 ? 4 : 8);
        size_t waiting_count = (is_tail ? count : group) - unwritten;
        if (waiting_count && is_float) write_floats(&w, waiting, waiting_count, dtype);
        if (waiting_count && !is_float) write_integers(&w, (const uint64_t *)waiting, waiting_count, dtype);
        if (is_digits)
            write_single_digits(&w, texts);
        else if (!is_tail)
            repeat_last(&w);
        unwritten = group + GROUP;
    }
}

#define DEFINE_WRITER(name, dtype)                                                                                     \
    static void write_##name(td_number_texts *texts, const void *values, size_t count,                                 \
                             const td_separator *separator) {                                                          \
        write_batch((writer){texts->text, texts->text, texts->starts + 1, *separator}, values, count, dtype);          \
    }
DEFINE_WRITER(int64, TD_INT64)
DEFINE_WRITER(uint64, TD_UINT64)
DEFINE_WRITER(float32, TD_FLOAT32)
DEFINE_WRITER(float64, TD_FLOAT64)

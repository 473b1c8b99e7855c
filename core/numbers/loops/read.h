/* Read one at a time, a number cannot start until the one before has ended. Here find_numbers gives the places of all
 * that lie in a block, so none waits for another. A batch then goes through three passes:
 *   1. copy each number's digits into words, without the point, and with zeros where it has none;
 *   2. join each word's digits, in vector registers;
 *   3. for floats, scale a lower and an upper bound, and round both. Where they differ, the library reads that one. */
#pragma once

#include "core/base/double_bits.h"
#include "core/numbers/digits.h"
#include "core/numbers/isa.h"
#include "core/numbers/loops/blocks.h"
#include "core/numbers/loops/eights.h"
#include "core/numbers/single.h"

enum {
    ROOM = TD_MOST_READ + LANES,
    READ_AHEAD = BLOCK_BYTES + 32, /* bytes from a block's start that the loads of its numbers may touch */
    LONGEST_INTEGER = 19,          /* digits that always fit 64 bits */
};

/* Below, `dtype` is a constant: float32, float64, or int64 for all integers. */

typedef struct {
    const char *first_digit;
    uint32_t whole_size, size; /* neither counts a sign */
} number_place;

/* A float's first 16 digits are in `high` and `low`. A float64 has 3 more in `extra`; for a float32,
 * its lowest bit says whether there are more. */
typedef struct {
    uint64_t high[ROOM], low[ROOM], extra[ROOM];
    double scales[ROOM]; /* for float32, with the sign */
    number_place places[ROOM];
} float_batch;

/* The value bits of a digit in each of the first `count` bytes. The count is from -16 to BLOCK_BYTES. */
TD_INLINE const char *first_digits_mask(ptrdiff_t count) {
#define BITS 0x0F0F0F0F0F0F0F0FULL
    static const uint64_t edge[12] = {BITS, BITS, BITS, BITS, BITS, BITS, BITS, BITS};
#undef BITS
    return (const char *)edge + BLOCK_BYTES - count;
}

TD_INLINE bool take_float(float_batch *batch, size_t i, const char *first, size_t whole_size, size_t size,
                          bool negative, td_dtype dtype) {
    if (whole_size > TD_LONGEST_WHOLE_PART) return false;
    /* Read from one byte further on, the fraction closes up with the whole part. */
    ptrdiff_t digit_count = (ptrdiff_t)size - 1;
    td_bytes16 in_whole = td_load_bytes16(first_digits_mask((ptrdiff_t)whole_size));
    td_bytes16 in_fraction = td_load_bytes16(first_digits_mask(digit_count)) & ~in_whole;
    td_bytes16 digits = (td_load_bytes16(first) & in_whole) | (td_load_bytes16(first + 1) & in_fraction);
    memcpy(&batch->high[i], &digits, 8);
    memcpy(&batch->low[i], (const char *)&digits + 8, 8);
    uint64_t in_extra = td_load_word(first_digits_mask(digit_count - 16));
    batch->extra[i] = dtype == TD_FLOAT32 ? in_extra : (td_load_word(first + 17) & in_extra) << 8 * 5;
    batch->scales[i] = td_digit_scales.signed_doubles[whole_size][negative];
    batch->places[i] = (number_place){first, (uint32_t)whole_size, (uint32_t)size};
    return true;
}

TD_INLINE void read_by_library(void *values, const float_batch *batch, size_t i, td_dtype dtype) {
    const char *first = batch->places[i].first_digit, *start = first - (batch->scales[i] < 0);
    if (dtype == TD_FLOAT32)
        td_parse_float32(start, first + batch->places[i].size, (float *)values + i);
    else
        td_parse_float64(start, first + batch->places[i].size, (double *)values + i);
}

/* Exact. Below 2^52, an integer is the fraction of a double from 2^52 up. */
TD_INLINE doubles to_doubles(words integers) {
    return (doubles)(integers | td_double_bits(0x1p52)) - 0x1p52;
}

/* Digits that were cut off add less than 1, and the margin covers the roundings of the doubles. */
TD_INLINE void round_float32(float *values, float_batch *batch, size_t count) {
    typedef float floats __attribute__((vector_size(LANES * sizeof(float))));
    typedef uint32_t float_bits __attribute__((vector_size(sizeof(floats))));
    uint32_t lowers[ROOM], uppers[ROOM];
    float_bits doubts = {0};
    for (size_t i = 0; i < count; i += LANES) {
        doubles scales = (doubles)load_words(batch->scales + i);
        doubles digits = to_doubles(join_eights(load_words(batch->high + i))) * TEN_TO_EIGHT +
                         to_doubles(join_eights(load_words(batch->low + i)));
        doubles cut_off = to_doubles(load_words(batch->extra + i) & 1);
        float_bits lower = (float_bits) __builtin_convertvector(digits * scales * (1 - 0x1p-50), floats);
        float_bits upper = (float_bits) __builtin_convertvector((digits + cut_off) * scales * (1 + 0x1p-50), floats);
        doubts |= lower ^ upper;
        memcpy(lowers + i, &lower, sizeof lower);
        memcpy(uppers + i, &upper, sizeof upper);
    }
    memcpy(values, lowers, count * sizeof *values);
    if (memcmp(&doubts, &(float_bits){0}, sizeof doubts) == 0) return;
    for (size_t i = 0; i < count; i++)
        if (lowers[i] != uppers[i]) read_by_library(values, batch, i, TD_FLOAT32);
}

/* The upper word of the product is less than 2 short of the truth. It is halved to suit a signed conversion, which
 * rounds it. One less than that is strictly below the truth, so that what only looks like a tie is not taken for one.
 */
TD_INLINE void round_float64(double *values, float_batch *batch, size_t count) {
    for (size_t i = 0; i < count; i += LANES) {
        words high = multiply_low_halves(join_eights(load_words(batch->high + i)), TEN_TO_EIGHT);
        words sixteen = high + join_eights(load_words(batch->low + i));
        words nineteen = sixteen * 1000 + join_eights(load_words(batch->extra + i));
        memcpy(batch->high + i, &nineteen, sizeof nineteen);
    }
    for (size_t i = 0; i < count; i++) {
        uint64_t digits = batch->high[i], unless_zero = -(uint64_t)(digits != 0);
        unsigned shift = (unsigned)__builtin_clzll(digits | 1), whole_size = batch->places[i].whole_size;
        unsigned __int128 product = (unsigned __int128)(digits << shift) * td_digit_scales.significands[whole_size];
        int64_t halved = (int64_t)(product >> 65);
        uint64_t lower = td_double_bits((double)(halved - 1)), upper = td_double_bits((double)(halved + 2));
        uint64_t magnitude = lower - ((uint64_t)(td_digit_scales.halvings[whole_size] + shift - 1) << 52);
        values[i] = td_double_from_bits((magnitude & unless_zero) | (td_double_bits(batch->scales[i]) & 1ULL << 63));
        bool is_cut = batch->places[i].size > LONGEST_INTEGER + 1;
        if (__builtin_expect(((lower ^ upper) & unless_zero) | is_cut, 0))
            read_by_library(values, batch, i, TD_FLOAT64);
    }
}

TD_INLINE void convert_floats(void *values, float_batch *batch, size_t count, td_dtype dtype) {
    for (size_t i = count; i < count + LANES; i++) {
        batch->high[i] = batch->low[i] = batch->extra[i] = 0;
        batch->scales[i] = 0;
    }
    if (dtype == TD_FLOAT32)
        round_float32(values, batch, count);
    else
        round_float64(values, batch, count);
}

TD_INLINE bool take_integer(int64_t *value, const char *first, size_t size, bool negative,
                            const td_integer_limits *limits) {
    const uint64_t digit_bits = td_in_every_byte(0x0F);
    /* The first word has the digits that do not fill one. The shift drops what follows them. */
    uint64_t magnitude = td_join_digits((td_load_word(first) & digit_bits) << (-8 * size & 63), 10);
    if (size > 8) {
        if (size > LONGEST_INTEGER) return false;
        for (size_t i = (size - 1) % 8 + 1; i < size; i += 8)
            magnitude = magnitude * TEN_TO_EIGHT + td_join_digits(td_load_word(first + i) & digit_bits, 10);
    }
    *value = (int64_t)(negative ? -magnitude : magnitude);
    return magnitude <= limits->by_sign[negative];
}

TD_INLINE uint64_t without_lowest(uint64_t bits) {
    return bits & (bits - 1);
}

/* Takes the numbers at `block` that have a bit in `left`, as numbers *count and on. Returns the bits of those that it
 * did not. `has_signs` is a constant. */
TD_INLINE uint64_t take_numbers(const char *block, block_numbers found, void *batch, size_t *count,
                                const td_integer_limits *limits, bool has_signs, td_dtype dtype) {
    uint64_t left = found.delimiters;
    size_t i = *count;
    for (; left; i++, left = without_lowest(left)) {
        size_t start = (size_t)__builtin_ctzll(found.first_digits), size = (size_t)__builtin_ctzll(found.ends) - start;
        size_t whole_size = (size_t)__builtin_ctzll(found.whole_ends) - start;
        bool negative = has_signs && found.after_minuses >> start & 1;
        bool taken = dtype == TD_INT64 ? take_integer((int64_t *)batch + i, block + start, size, negative, limits)
                                       : take_float(batch, i, block + start, whole_size, size, negative, dtype);
        if (__builtin_expect(!taken, 0)) break;
        found.first_digits = without_lowest(found.first_digits);
        found.whole_ends = without_lowest(found.whole_ends);
        found.ends = without_lowest(found.ends);
    }
    *count = i;
    return left;
}

TD_INLINE uint64_t lowest_bits(uint64_t bits, size_t count) {
    uint64_t higher = bits;
    for (size_t i = 0; i < count; i++) higher = without_lowest(higher);
    return bits ^ higher;
}

TD_INLINE size_t read_batch(td_list_cursor *cursor, void *values, size_t most, const td_integer_limits *limits,
                            td_dtype dtype) {
    const char *at = cursor->at, *end = cursor->end;
    bool within_list = cursor->within_list;
    float_batch floats;
    void *batch = dtype == TD_INT64 ? values : &floats;
    size_t count = 0;
    for (uint64_t left = 0; !left && count < TD_READ_BATCH && end - at >= READ_AHEAD;) {
        block_numbers found = find_numbers(at, within_list, dtype != TD_INT64);
        if (most - count < BLOCK_BYTES / 2) found.delimiters = lowest_bits(found.delimiters, most - count);
        left = dtype == TD_INT64 && !found.after_minuses ? take_numbers(at, found, batch, &count, limits, false, dtype)
                                                         : take_numbers(at, found, batch, &count, limits, true, dtype);
        if (__builtin_expect(left != 0, 0)) found.delimiters ^= left;
        if (!found.delimiters) break;
        at += 64 - __builtin_clzll(found.delimiters);
        within_list = at[-1] == ',';
    }
    if (dtype != TD_INT64 && count) convert_floats(values, &floats, count, dtype);
    *cursor = (td_list_cursor){at, end, within_list};
    return count;
}

#define DEFINE_READER(name, dtype)                                                                                     \
    static size_t read_##name(td_list_cursor *cursor, void *values, size_t most, const td_integer_limits *limits) {    \
        return read_batch(cursor, values, most, limits, dtype);                                                        \
    }
DEFINE_READER(integers, TD_INT64)
DEFINE_READER(float32, TD_FLOAT32)
DEFINE_READER(float64, TD_FLOAT64)

/* Floats that have been found in the text, and their conversion. `dtype` is a constant: float32 or float64. */
#pragma once

#include "core/base/double_bits.h"
#include "core/numbers/loop_tables.h"
#include "core/numbers/loops/eights.h"

enum {
    ROOM = TD_MOST_READ + LANES,
    LONGEST_INTEGER = 19, /* digits that always fit 64 bits */
};

/* Neither size counts a sign. */
typedef struct {
    uint16_t whole_size, size;
    uint32_t first_digit; /* in the batch's text */
} number_place;

/* A float's first 16 digits are in `high` and `low`. A float64 has 3 more in `extra`; for a float32,
 * its lowest bit says whether there are more. */
typedef struct {
    uint64_t high[ROOM], low[ROOM], extra[ROOM];
    double scales[ROOM]; /* with the sign */
    number_place places[ROOM];
    const char *text;
} float_batch;

TD_INLINE void read_by_library(void *values, const float_batch *batch, size_t i, td_dtype dtype) {
    const char *first = batch->text + batch->places[i].first_digit, *start = first - (batch->scales[i] < 0);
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
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c): integers have no padding
    if (memcmp(&doubts, &(float_bits){0}, sizeof doubts) == 0) return;
    for (size_t i = 0; i < count; i++)
        if (lowers[i] != uppers[i]) read_by_library(values, batch, i, TD_FLOAT32);
}

/* The upper word of the product is less than 2 short of the truth. It is halved to suit a signed conversion, which
 * rounds it. One less than that is strictly below the truth, so that what only looks like a tie is not taken
 * for one. */
TD_INLINE void round_float64(double *values, float_batch *batch, size_t count) {
    for (size_t i = 0; i < count; i += LANES) {
        words high = multiply_low_halves(join_eights(load_words(batch->high + i)), TEN_TO_EIGHT);
        words sixteen = high + join_eights(load_words(batch->low + i));
        words nineteen = sixteen * 1000 + join_eights(load_words(batch->extra + i));
        store_words(batch->high + i, nineteen);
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
        bool in_doubt = ((lower ^ upper) & unless_zero) | is_cut;
        if (__builtin_expect(in_doubt, 0)) read_by_library(values, batch, i, TD_FLOAT64);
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

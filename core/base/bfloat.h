/* bfloat16: the upper half of a float32, so with its range but 8 bits of precision. */
#pragma once

#include "core/base/half.h"

enum { TD_BFLOAT_NAN = 0x7FC0 };

/* Exact. */
static inline float td_bfloat_to_float(uint16_t bfloat) {
    return td_float_from_bits((uint32_t)bfloat << 16);
}

/* Rounds to nearest, ties to even, by the carry that td_half_from_float explains. A NaN keeps only its sign. */
static inline uint16_t td_bfloat_from_float(float value) {
    uint32_t bits = td_float_bits(value), kept = bits >> 16;
    uint32_t rounded = (bits + 0x7FFF + (kept & 1)) >> 16;
    bool is_nan = (int32_t)(bits & INT32_MAX) > TD_FLOAT_INFINITY;
    return (uint16_t)td_pick_bits(is_nan, (kept & TD_HALF_SIGN) | TD_BFLOAT_NAN, rounded);
}

/* Wider values go by way of float. Rounding to nearest twice could make a tie of what was none, so each step before
 * the last "rounds to odd": it truncates, and sets the lowest bit if that lost anything. */
static inline uint16_t td_bfloat_from_double(double value) {
    float nearest = (float)value;
    uint32_t truncated = td_float_bits(nearest) - (__builtin_fabs(nearest) > __builtin_fabs(value));
    return td_bfloat_from_float(td_float_from_bits(truncated | (nearest != value)));
}

/* Rounds to odd the 11 bits for which a double may have no room. It serves two's complement too. */
static inline uint64_t td_without_low_bits(uint64_t bits) {
    const uint64_t low = 0x7FF;
    return (bits | ((bits & low) + low)) & ~low;
}

static inline uint16_t td_bfloat_from_uint64(uint64_t value) {
    return td_bfloat_from_double((double)(value >> 53 ? td_without_low_bits(value) : value));
}

static inline uint16_t td_bfloat_from_int64(int64_t value) {
    bool is_long = value > INT64_C(1) << 53 || value < -(INT64_C(1) << 53);
    return td_bfloat_from_double((double)(is_long ? (int64_t)td_without_low_bits((uint64_t)value) : value));
}

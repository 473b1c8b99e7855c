/* IEEE binary16, for which C has no portable type: a sign, 5 bits of exponent biased by 15, and 10 of fraction.
 * The conversions with float work out every case and then pick one by a mask, so that loops over them vectorise. */
#pragma once

#include "core/base/double_bits.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    TD_HALF_SIGN = 0x8000,
    TD_HALF_INFINITY = 0x7C00,
    TD_HALF_LEAST_NORMAL = 0x0400,
    TD_HALF_FRACTION = 0x03FF,
    TD_HALF_SHIFT = 23 - 10,           /* how many more bits of fraction a float has */
    TD_HALF_REBIAS = (127 - 15) << 23, /* how much larger a float's exponent field is, for the same number */
    TD_FLOAT_INFINITY = 0x7F800000,
};

static inline uint32_t td_float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float td_float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t td_pick_bits(bool condition, uint32_t if_true, uint32_t if_false) {
    uint32_t mask = condition ? UINT32_MAX : 0;
    return (if_true & mask) | (if_false & ~mask);
}

/* Exact. A NaN keeps its payload. */
static inline float td_half_to_float(uint16_t half) {
    uint32_t sign = (uint32_t)(half & TD_HALF_SIGN) << 16;
    int32_t magnitude = half & ~TD_HALF_SIGN;
    uint32_t aligned = (uint32_t)magnitude << TD_HALF_SHIFT;
    uint32_t subnormal = td_float_bits((float)magnitude * 0x1p-24F); /* the fraction counts steps of 2^-24 */
    uint32_t bits = td_pick_bits(magnitude < TD_HALF_LEAST_NORMAL, subnormal, aligned + TD_HALF_REBIAS);
    bits = td_pick_bits(magnitude >= TD_HALF_INFINITY, aligned | TD_FLOAT_INFINITY, bits);
    return td_float_from_bits(sign | bits);
}

/* Rounds to nearest, ties to even. A NaN keeps the top of its payload, so every half comes back from float as
 * it was. */
static inline uint16_t td_half_from_float(float value) {
    uint32_t sign = td_float_bits(value) >> 16 & TD_HALF_SIGN;
    int32_t magnitude = (int32_t)(td_float_bits(value) & INT32_MAX);
    uint32_t kept = (uint32_t)magnitude >> TD_HALF_SHIFT;

    /* Adding just under half a step carries into the kept bits when the dropped ones are over half. One more, if the
     * kept bits are odd, makes a tie carry too. A carry out of the fraction raises the exponent, as it should. */
    uint32_t rounding = (1U << (TD_HALF_SHIFT - 1)) - 1 + (kept & 1);
    uint32_t normal = ((uint32_t)magnitude - TD_HALF_REBIAS + rounding) >> TD_HALF_SHIFT;
    /* Floats from 0.5 to 1 are 2^-24 apart, as subnormal halves are, so adding 0.5 rounds and leaves the count. */
    uint32_t subnormal = td_float_bits(td_float_from_bits((uint32_t)magnitude) + 0.5F) - td_float_bits(0.5F);
    uint32_t payload = kept & TD_HALF_FRACTION;
    uint32_t nan = TD_HALF_INFINITY | td_pick_bits(payload != 0, payload, 1);

    uint32_t half = td_pick_bits(magnitude < (int32_t)td_float_bits(0x1p-14F), subnormal, normal);
    half = td_pick_bits(magnitude >= (int32_t)td_float_bits(0x1p16F), TD_HALF_INFINITY, half);
    half = td_pick_bits(magnitude > TD_FLOAT_INFINITY, nan, half);
    return (uint16_t)(sign | half);
}

/* The same from a double, rounding once: by way of float it would round twice. */
static inline uint16_t td_half_from_double(double value) {
    uint64_t bits = td_double_bits(value);
    unsigned sign = bits >> 48 & TD_HALF_SIGN;
    int exponent = (int)(bits >> 52 & 0x7FF) - 1023;
    uint64_t fraction = bits & ((1ULL << 52) - 1);
    int dropped = 52 - 10;
    if (exponent == 1024 && fraction) {
        unsigned payload = (unsigned)(fraction >> dropped);
        return (uint16_t)(sign | TD_HALF_INFINITY | (payload ? payload : 1));
    }
    if (exponent > 15) return (uint16_t)(sign | TD_HALF_INFINITY);
    if (exponent < -25) return (uint16_t)sign; /* under half of the least subnormal */

    /* Below 2^-14 the exponent stays, and the significand loses a bit for each halving. */
    if (exponent < -14) {
        dropped += -14 - exponent;
        exponent = -14;
    }
    uint64_t significand = fraction | 1ULL << 52;
    uint64_t rounding = (1ULL << (dropped - 1)) - 1 + (significand >> dropped & 1);
    uint64_t rounded = (significand + rounding) >> dropped;
    /* The bias is 15, but the significand's leading bit adds the last one; a carry out of it adds another. */
    unsigned exponent_field = (unsigned)(exponent + 14) << 10;
    return (uint16_t)(sign | (exponent_field + rounded));
}

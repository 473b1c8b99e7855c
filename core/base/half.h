/* IEEE binary16, for which C has no portable type. */
#pragma once

#include <stdint.h>
#include <string.h>

static inline float td_half_to_float(uint16_t half) {
    uint32_t exponent = half >> 10 & 0x1F, fraction = half & 0x3FF;
    uint32_t bits = (exponent == 0x1F ? 0xFF : exponent + 112) << 23 | fraction << 13;
    float value = (float)fraction * 0x1p-24F;
    if (exponent == 0) memcpy(&bits, &value, sizeof bits);
    bits |= (uint32_t)(half & 0x8000) << 16;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Rounds once, to nearest and ties to even. A float widens to double exactly, so this serves both. */
static inline uint16_t td_half_from_double(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    unsigned sign = bits >> 48 & 0x8000;
    int exponent = (int)(bits >> 52 & 0x7FF) - 1023;
    uint64_t fraction = bits & ((1ULL << 52) - 1);
    if (exponent == 1024 && fraction) return (uint16_t)(sign | 0x7C00 | (fraction >> 42 ? fraction >> 42 : 1));
    if (exponent > 15) return (uint16_t)(sign | 0x7C00);
    if (exponent < -25) return (uint16_t)sign;

    int dropped = exponent < -14 ? 28 - exponent : 42;
    uint64_t significand = fraction | 1ULL << 52;
    uint64_t rounded = (significand + (1ULL << (dropped - 1)) - 1 + (significand >> dropped & 1)) >> dropped;
    /* The leading bit, and a carry out of it, add to the exponent. */
    return (uint16_t)(sign | ((exponent < -14 ? 0 : (unsigned)(exponent + 14) << 10) + rounded));
}

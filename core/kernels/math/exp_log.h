/* exp and log of one value, for a kernel that needs them inside a loop of its own. They take every operand, and are
 * within 1 ulp. They have no branch, table or fused operation, so such a loop vectorises, and gives the same bits on
 * every processor, which libm does not. */
#pragma once

#include "core/base/double_bits.h"
#include "core/base/inline.h"
#include "core/kernels/math/constants.h"

#include <math.h>
#include <stdint.h>

/* Adding this rounds a small number to a whole one, which is then in the low bits of the sum. */
#define TD_ROUNDER 0x1.8p52
#define TD_SINGLE_ROUNDER 0x1.8p23F

TD_INLINE double td_exp(double x) {
    x = x < -746 ? -746 : x;
    x = x > 710 ? 710 : x;

    /* x = k log 2 + r, where |r| < 0.35. */
    double rounded = x * M_LOG2E + TD_ROUNDER;
    double k = rounded - TD_ROUNDER;
    double head = x - k * LN2_HEAD, tail = k * LN2_TAIL;
    double r = head - tail;

    /* Taylor's series from its third term, in pairs that do not wait for each other. */
    double r2 = r * r, r4 = r2 * r2;
    double low = (1.0 / 2 + r * (1.0 / 6)) + r2 * (1.0 / 24 + r * (1.0 / 120));
    double middle = (1.0 / 720 + r * (1.0 / 5040)) + r2 * (1.0 / 40320 + r * (1.0 / 362880));
    double high = (1.0 / 3628800 + r * (1.0 / 39916800)) + r2 * (1.0 / 479001600 + r * (1.0 / 6227020800));
    double power = 1 + (head + (r2 * (low + r4 * (middle + r4 * high)) - tail));

    /* 2^k may be no double, but its two halves are. */
    uint64_t exponents = td_double_bits(rounded) + 1023 + 1023, half = exponents / 2;
    return power * td_double_from_bits(half << 52) * td_double_from_bits((exponents - half) << 52);
}

TD_INLINE double td_log(double x) {
    /* x = 2^k (1 + f), with 1 + f from sqrt(1/2) to sqrt(2). Moving the bits up by the distance from sqrt(1/2) to 1
     * makes the exponent field step where k does; moving the fraction back down then gives 1 + f. */
    const uint64_t root_half = td_double_bits(M_SQRT1_2);
    double normal = x < 0x1p-1022 ? x * 0x1p54 : x;
    uint64_t moved = td_double_bits(normal) + (td_double_bits(1) - root_half);
    double bias = x < 0x1p-1022 ? TD_ROUNDER + 1023 + 54 : TD_ROUNDER + 1023;
    double k = td_double_from_bits(td_double_bits(TD_ROUNDER) + (moved >> 52)) - bias;
    double f = td_double_from_bits(moved % (UINT64_C(1) << 52) + root_half) - 1;

    /* log(1 + f) = 2 atanh s = 2s + 2s^3/3 + ..., and 2s = f - f^2/2 + s f^2/2, which keeps the error of s small. */
    double s = f / (2 + f);
    double s2 = s * s, s4 = s2 * s2, s8 = s4 * s4;
    double low = (2.0 / 3 + s2 * (2.0 / 5)) + s4 * (2.0 / 7 + s2 * (2.0 / 9));
    double middle = (2.0 / 11 + s2 * (2.0 / 13)) + s4 * (2.0 / 15 + s2 * (2.0 / 17));
    double series = s2 * (low + s8 * (middle + s8 * (2.0 / 19 + s2 * (2.0 / 21))));
    double half_square = 0.5 * f * f;
    double result = k * LN2_HEAD + (f - (half_square - (s * (half_square + series) + k * LN2_TAIL)));

    result = x < INFINITY ? result : x;
    result = x == 0 ? -INFINITY : result;
    return x < 0 ? NAN : result;
}

/* The fewest digits that read back as a float, for everyday sizes, in exact integer arithmetic with no branch.
 *
 * A float is a whole number of steps, and a step is a power of two. Any decimal within half a step reads back as it.
 * Scale by the power of ten that brings the step to between 0.1 and 1. Then at most one whole number lies that close,
 * and if one does, no decimal is shorter. If none does, one more digit is enough, rounded to nearest. This is the idea
 * of Schubfach (Giulietti, 2020). */
#pragma once

#include "core/base/inline.h"

#include <stdbool.h>
#include <stdint.h>

/* A step of 2^-i times 10^(decimals - 1), as a fraction of 2^64. Up to here that is exact, and even. */
enum { TD_FINEST_STEP = 89 };
extern uint64_t td_scaled_steps[TD_FINEST_STEP + 1];
extern uint8_t td_step_decimals[TD_FINEST_STEP + 1];

/* digits / 10^decimals. The digits may end in zeros. */
typedef struct {
    uint64_t digits;
    unsigned decimals;
} td_decimal;

/* `magnitude` is a float's bits without the sign. False if its step is 1 or more, or too fine; and for a power of two
 * that needs rounding, since the step below it is only half as long. */
TD_INLINE bool td_shortest(uint64_t magnitude, unsigned fraction_bits, unsigned exponent_bias, td_decimal *decimal) {
    uint64_t unless_zero = -(uint64_t)(magnitude != 0); /* zero is taken as no steps of 2^-1 */
    uint64_t fraction = magnitude & ((1ULL << fraction_bits) - 1);
    uint64_t steps = (fraction | 1ULL << fraction_bits) & unless_zero;
    uint64_t fineness = 1 + ((exponent_bias + fraction_bits - 1 - (magnitude >> fraction_bits)) & unless_zero);
    if (__builtin_expect(fineness - 1 >= TD_FINEST_STEP, 0)) return false;

    uint64_t step = td_scaled_steps[fineness];
    unsigned __int128 scaled = (unsigned __int128)steps * step;
    uint64_t whole = (uint64_t)(scaled >> 64), rest = (uint64_t)scaled;
    if (__builtin_expect((fraction == 0) & (rest != 0), 0)) return false;

    unsigned __int128 tenfold = (unsigned __int128)rest * 10;
    uint64_t digit = (uint64_t)(tenfold >> 64);
    digit += (uint64_t)tenfold + (digit & 1) > 1ULL << 63; /* a tie goes to the even digit */

    /* A whole number is near if the upper bound is less than a step past one. It is the next if the sum carried. */
    uint64_t upper = rest + step / 2;
    uint64_t if_near = -(uint64_t)(upper < step), if_carried = -(uint64_t)(upper < rest);
    decimal->digits = whole * 10 + ((digit & ~if_near) | (10 & if_carried));
    decimal->decimals = td_step_decimals[fineness];
    return true;
}

/* For the same in doubles, by a float32's exponent field. The product with a power up to 10^12 is exact in a double.
 * Any other field has a scale that takes all but zero past 2^24. */
extern double td_float32_scales[256];
extern uint8_t td_float32_decimals[256];

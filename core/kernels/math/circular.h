/* sin, cos and tan. |x| = n pi / 16 + r, and tables hold the sine and cosine of the first term. */
#pragma once

#include "core/base/double_bits.h"
#include "core/kernels/math/constants.h"
#include "core/kernels/math/pairs.h"

/* Up to here n has 23 bits, so its product with a piece of pi is exact. */
static const double ANGLE_USUAL_LIMIT = 0x1p20;

enum { STEPS_IN_RIGHT_ANGLE = 8 };

typedef struct {
    words steps; /* n, of which five bits count */
    pair r;
} angle;

TD_INLINE mask is_huge_angle(reals x) {
    return above(magnitude(x), ANGLE_USUAL_LIMIT);
}

typedef unsigned __int128 uint128;

/* Sets *steps, and gives the signed rest of a step in units of 2^-128. Only 192 bits of 1 / (2 pi) matter: those
 * before them make whole turns, and those after are too small. */
static __int128 divide_into_steps(double size, uint64_t *steps) {
    uint64_t bits = td_double_bits(size), unit = UINT64_C(1) << FRACTION_BITS;
    uint64_t significand = bits % unit + unit;
    size_t first_bit = (bits >> FRACTION_BITS) - (1023 + FRACTION_BITS - 64);

    uint64_t window[3];
    for (size_t i = 0; i < 3; i++) {
        const uint64_t *word = &TURNS_PER_RADIAN[first_bit / 64 + i];
        window[i] = (uint64_t)(((uint128)word[0] << 64 | word[1]) >> (64 - first_bit % 64));
    }
    uint128 low = (uint128)significand * window[2];
    uint128 turn = significand * ((uint128)window[0] << 64 | window[1]) + (low >> 64);

    __int128 rest = (__int128)(turn << 5 | (uint64_t)low >> 59);
    *steps = (uint64_t)(turn >> 123) + (rest < 0);
    return rest;
}

/* Replaces the lanes of `usual` that are past the limit. An infinity gives some finite angle. */
static angle reduce_huge(reals size, angle usual) {
    const int64_t low_bits = (INT64_C(1) << 43) - 1;
    reals high = {0}, middle = {0}, low = {0};
    for (size_t lane = 0; lane < LANES; lane++) {
        if (!(size[lane] > ANGLE_USUAL_LIMIT)) continue;
        uint64_t steps;
        __int128 rest = divide_into_steps(size[lane], &steps);
        usual.steps[lane] = steps;
        high[lane] = (double)(int64_t)(rest >> 86) * 0x1p-42;
        middle[lane] = (double)(int64_t)(rest >> 43 & low_bits) * 0x1p-85;
        low[lane] = (double)(int64_t)(rest & low_bits) * 0x1p-128;
    }
    pair rest = exact_sum(high, middle);
    rest = exact_sum(rest.head, rest.tail + low);

    const double step = M_PI / 16;
    const double step_tail = ((ANGLE_STEP_PIECES[0] - step) + ANGLE_STEP_PIECES[1]) + ANGLE_STEP_PIECES[2];
    pair r = exact_product(rest.head, all_of(step));
    r.tail += rest.tail * step + rest.head * step_tail;

    mask is_huge = is_huge_angle(size);
    return (angle){usual.steps, {pick(is_huge, r.head, usual.r.head), pick(is_huge, r.tail, usual.r.tail)}};
}

TD_INLINE angle reduce_angle(reals x) {
    reals size = magnitude(x);
    whole n = nearest_whole(size * (16 * M_1_PI));
    pair second = exact_sum(size - n.value * ANGLE_STEP_PIECES[0], n.value * -ANGLE_STEP_PIECES[1]);
    pair third = exact_sum(second.head, n.value * -ANGLE_STEP_PIECES[2]);
    angle usual = {n.bits, {third.head, (second.tail + third.tail) - n.value * ANGLE_STEP_PIECES[3]}};
    return any(is_huge_angle(size)) ? reduce_huge(size, usual) : usual;
}

/* The sine of an angle that is `more` steps further: sin(a + r) = sin a cos r + cos a sin r. */
TD_INLINE pair sine_pair(angle x, uint64_t more) {
    words steps = x.steps + more;
    reals sine = look_up(SINE_HEADS, steps), sine_tail = look_up(SINE_TAILS, steps);
    reals cosine = look_up(COSINE_HEADS, steps), cosine_tail = look_up(COSINE_TAILS, steps);

    reals r = x.r.head, square = r * r;
    reals sin_less_r = square * r * POLYNOMIAL(square, SIN_SERIES) + x.r.tail;
    reals cos_less_one = square * POLYNOMIAL(square, COS_SERIES) - r * x.r.tail;

    pair slope = product_with_short(r, cosine);
    pair sum = ordered_sum(sine, slope.head);
    reals small = (sum.tail + slope.tail) + (sine_tail + cosine_tail * r);
    reals tail = (small + (cosine + cosine_tail) * sin_less_r) + (sine + sine_tail) * cos_less_one;

    words sign = steps / TABLE_SIZE << 63; /* of each half turn */
    return (pair){flip_sign(sum.head, sign), flip_sign(tail, sign)};
}

TD_INLINE reals unless_infinite(reals x, reals result) {
    return put(is(magnitude(x), INFINITY), NAN, result);
}

TD_INLINE reals wide_sin(reals x) {
    return unless_infinite(x, flip_sign(rounded(sine_pair(reduce_angle(x), 0)), sign_of(x)));
}

TD_INLINE reals wide_cos(reals x) {
    return unless_infinite(x, rounded(sine_pair(reduce_angle(x), STEPS_IN_RIGHT_ANGLE)));
}

TD_INLINE reals wide_tan(reals x) {
    angle reduced = reduce_angle(x);
    pair sine = normalized(sine_pair(reduced, 0)), cosine = normalized(sine_pair(reduced, STEPS_IN_RIGHT_ANGLE));
    return unless_infinite(x, flip_sign(rounded(quotient(sine, cosine)), sign_of(x)));
}

/* sin(size + phase pi), where the phase is 0 or 1/2. One polynomial serves half a turn. */
TD_INLINE reals narrow_sine(reals size, double phase) {
    whole n = nearest_whole(size * M_1_PI + phase);
    reals half_turns = n.value - phase;
    reals r = (size - half_turns * PI_HEAD) - half_turns * PI_TAIL, square = r * r;
    return flip_sign(r + r * square * POLYNOMIAL(square, NARROW_SIN_SERIES), n.bits << 63);
}

TD_INLINE reals narrow_sin(reals x) {
    reals result = flip_sign(narrow_sine(magnitude(x), 0), sign_of(x));
    return any(is_huge_angle(x)) ? pick(is_huge_angle(x), wide_sin(x), result) : result;
}

TD_INLINE reals narrow_cos(reals x) {
    reals result = narrow_sine(magnitude(x), 0.5);
    return any(is_huge_angle(x)) ? pick(is_huge_angle(x), wide_cos(x), result) : result;
}

TD_INLINE reals narrow_tan(reals x) {
    reals result = flip_sign(narrow_sine(magnitude(x), 0) / narrow_sine(magnitude(x), 0.5), sign_of(x));
    return any(is_huge_angle(x)) ? pick(is_huge_angle(x), wide_tan(x), result) : result;
}

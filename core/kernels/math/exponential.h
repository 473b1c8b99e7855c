/* exp and the functions made of it. With n = 16k + j, x = n log(2) / 16 + r and exp x = 2^k 2^(j/16) exp r. */
#pragma once

#include "core/kernels/math/constants.h"
#include "core/kernels/math/pairs.h"

/* Up to this size of x, exp x and 2^k are normal numbers. */
static const double EXP_USUAL_LIMIT = 700;

TD_INLINE whole exp_steps(reals x) {
    return nearest_whole(x * (16 * M_LOG2E));
}

/* x 2^k, where both are normal. */
TD_INLINE reals scaled(reals x, words steps) {
    return (reals)((words)x + (steps / TABLE_SIZE << FRACTION_BITS));
}

/* exp x = 2^k (power + slope + rest), where each term is far less than the one before. */
typedef struct {
    words steps;
    reals power, slope, rest;
} exp_terms;

TD_INLINE exp_terms expand_exp(pair x) {
    whole n = exp_steps(x.head);
    reals r_head = x.head - n.value * EXP_STEP_HEAD;
    reals r_tail = x.tail - n.value * EXP_STEP_TAIL;
    reals r = r_head + r_tail;
    reals curve = r * r * POLYNOMIAL(r, EXP_SERIES) + r_tail;

    reals power = look_up(POWER_HEADS, n.bits), power_tail = look_up(POWER_TAILS, n.bits);
    pair slope = product_with_short(r_head, power);
    reals rest = (slope.tail + power_tail * (1 + r_head)) + (power + power_tail) * curve;
    return (exp_terms){n.bits, power, slope.head, rest};
}

TD_INLINE reals sum_of_terms(exp_terms terms) {
    pair sum = ordered_sum(terms.power, terms.slope);
    return sum.head + (sum.tail + terms.rest);
}

/* Scales in two steps, so that the last one overflows or underflows as it should. */
static reals exp_of_extreme(pair x) {
    mask is_beyond = above(magnitude(x.head), 750);
    exp_terms terms = expand_exp((pair){clamp(x.head, -750, 750), put(is_beyond, 0, x.tail)});
    reals shift = put(below(x.head, 0), 0x1p-100, all_of(0x1p100));
    return scaled(sum_of_terms(terms) / shift, terms.steps) * shift;
}

TD_INLINE reals exp_of_pair(pair x) {
    if (any(above(magnitude(x.head), EXP_USUAL_LIMIT))) return exp_of_extreme(x);
    exp_terms terms = expand_exp(x);
    return scaled(sum_of_terms(terms), terms.steps);
}

TD_INLINE reals wide_exp(reals x) {
    return exp_of_pair(alone(x));
}

/* For x within the usual limit. */
TD_INLINE pair expm1_pair(reals x) {
    exp_terms terms = expand_exp(alone(x));
    reals scale = scaled(all_of(1), terms.steps);
    pair start = exact_sum(terms.power * scale, all_of(-1));
    pair sum = ordered_sum(start.head, terms.slope * scale);
    return (pair){sum.head, (start.tail + sum.tail) + terms.rest * scale};
}

TD_INLINE reals wide_expm1(reals x) {
    reals result = with_sign_of(x, rounded(expm1_pair(clamp(x, -50, EXP_USUAL_LIMIT))));
    mask is_huge = above(x, EXP_USUAL_LIMIT);
    return any(is_huge) ? pick(is_huge, exp_of_extreme(alone(x)), result) : result;
}

/* tanh x = e / (e + 2), where e = exp 2x - 1. From 20 up it rounds to 1. */
TD_INLINE reals wide_tanh(reals x) {
    pair e = normalized(expm1_pair(2 * least(magnitude(x), all_of(20))));
    pair divisor = exact_sum(e.head, all_of(2));
    divisor.tail += e.tail;
    return with_sign_of(x, rounded(quotient(e, divisor)));
}

/* Rounds at each step, as SciPy does. Where exp -x overflows, 1 + exp x is 1. */
TD_INLINE reals wide_sigmoid(reals x) {
    reals odds_against = wide_exp(-x);
    reals result = 1 / (1 + odds_against);
    mask overflows = is(odds_against, INFINITY);
    return any(overflows) ? pick(overflows, exp_of_extreme(alone(x)), result) : result;
}

/* exp x = power (1 + growth) */
typedef struct {
    reals power, growth;
} narrow_exp_terms;

TD_INLINE narrow_exp_terms expand_narrow_exp(reals x) {
    whole n = exp_steps(x);
    reals r = x - n.value * (M_LN2 / 16);
    return (narrow_exp_terms){scaled(look_up(POWERS, n.bits), n.bits), r + r * r * POLYNOMIAL(r, NARROW_EXP_SERIES)};
}

/* Past 110 either way, a float has overflowed or underflowed. */
TD_INLINE reals narrow_exp(reals x) {
    narrow_exp_terms terms = expand_narrow_exp(clamp(x, -110, 110));
    return terms.power + terms.power * terms.growth;
}

TD_INLINE reals narrow_expm1_in_range(reals x) {
    narrow_exp_terms terms = expand_narrow_exp(x);
    return (terms.power - 1) + terms.power * terms.growth;
}

TD_INLINE reals narrow_expm1(reals x) {
    return with_sign_of(x, narrow_expm1_in_range(clamp(x, -110, 110)));
}

TD_INLINE reals narrow_tanh(reals x) {
    reals e = narrow_expm1_in_range(2 * least(magnitude(x), all_of(20)));
    return with_sign_of(x, e / (e + 2));
}

TD_INLINE reals narrow_sigmoid(reals x) {
    return 1 / (1 + narrow_exp(-x));
}

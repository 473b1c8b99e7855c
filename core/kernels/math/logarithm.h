/* Logarithms. x = 2^k m, and a table has a number near 1 / m. Their product is 1 + r, where |r| <= 1/32, so
 * log x = k log 2 - log(inverse) + log(1 + r). Around x = 1 the first two terms are zero, and nothing cancels. */
#pragma once

#include "core/base/double_bits.h"
#include "core/kernels/math/constants.h"
#include "core/kernels/math/pairs.h"

#include <float.h>

typedef struct {
    reals k, m;
    words exponent; /* k, where a double has it */
    words entry;
} log_parts;

/* For a positive normal x. m starts half an entry below 3/4, so that each entry's number is at its centre. */
TD_INLINE log_parts split_normal(reals x) {
    const uint64_t least_m = td_double_bits(0.75 - 1.0 / 64), one = td_double_bits(1);
    words moved = (words)x - least_m;
    words exponent = moved & (UINT64_MAX << FRACTION_BITS);
    reals biased_k = (reals)((moved + one) >> FRACTION_BITS | td_double_bits(0x1p52));
    return (log_parts){biased_k - (0x1p52 + 1023), (reals)((words)x - exponent), exponent,
                       moved >> (FRACTION_BITS - 4)};
}

TD_INLINE log_parts split_positive(reals x) {
    mask is_subnormal = below(x, DBL_MIN);
    if (!any(is_subnormal)) return split_normal(x);
    log_parts parts = split_normal(pick(is_subnormal, x * 0x1p54, x));
    parts.k = pick(is_subnormal, parts.k - 54, parts.k);
    return parts;
}

/* `result`, mended where x has no finite logarithm. */
TD_INLINE reals with_log_limits(reals x, reals result) {
    if (!any(below(x, DBL_MIN) | above(x, DBL_MAX))) return result;
    return put(below(x, 0), NAN, put(is(x, 0), -INFINITY, put(is(x, INFINITY), INFINITY, result)));
}

/* log x = start + log(1 + r) */
typedef struct {
    pair start, r;
} log_terms;

/* `m_tail` is what m has beyond a double. */
TD_INLINE log_terms expand_log(log_parts x, reals m_tail) {
    reals inverse = look_up(INVERSES, x.entry);
    pair product = product_with_short(x.m, inverse);
    pair start = {x.k * LN2_HEAD + look_up(LOG_HEADS, x.entry), x.k * LN2_TAIL + look_up(LOG_TAILS, x.entry)};
    return (log_terms){start, ordered_sum(product.head - 1, product.tail + m_tail * inverse)};
}

TD_INLINE pair sum_of_log(log_terms terms) {
    reals r = terms.r.head, square = r * r;
    pair sum = ordered_sum(terms.start.head, r);
    reals small = (terms.start.tail + terms.r.tail) + sum.tail;
    return (pair){sum.head, (small - 0.5 * square) + square * r * POLYNOMIAL(r, LOG_SERIES)};
}

TD_INLINE pair log_pair(reals x) {
    return sum_of_log(expand_log(split_positive(x), all_of(0)));
}

/* Good to about 68 bits, since a power multiplies the error by up to 745. So r^2/2 and r^3/3 are pairs too. */
TD_INLINE pair long_log_pair(reals x) {
    log_terms terms = expand_log(split_positive(x), all_of(0));
    reals r = terms.r.head;
    pair square = exact_product(r, r);
    pair cube = exact_product(square.head, r);
    pair third = product_with_short(cube.head, all_of(THIRD_HEAD));

    pair linear = ordered_sum(terms.start.head, r);
    pair quadratic = ordered_sum(linear.head, -0.5 * square.head);
    pair cubic = ordered_sum(quadratic.head, third.head);

    reals of_sums = (terms.start.tail + linear.tail) + (quadratic.tail + cubic.tail);
    reals of_square = terms.r.tail * ((1 - r) + square.head) - 0.5 * square.tail;
    reals of_cube = third.tail + (cube.tail + square.tail * r) * THIRD_HEAD;
    reals higher = cube.head * (THIRD_TAIL + r * POLYNOMIAL(r, POW_LOG_SERIES));
    return ordered_sum(cubic.head, (of_sums + (of_square + of_cube)) + higher);
}

TD_INLINE reals wide_log(reals x) {
    return with_log_limits(x, rounded(log_pair(x)));
}

TD_INLINE reals wide_log1p(reals x) {
    pair sum = exact_sum(x, all_of(1));
    log_parts parts = split_normal(sum.head);
    reals twice_scale = (reals)(td_double_bits(2) - parts.exponent); /* 2^-k itself may be no normal number */
    reals result = rounded(sum_of_log(expand_log(parts, sum.tail * twice_scale * 0.5)));
    return with_log_limits(sum.head, with_sign_of(x, result));
}

TD_INLINE reals log_times(reals x, double factor_head, double factor_tail) {
    pair natural = normalized(log_pair(x));
    pair product = product_with_short(natural.head, all_of(factor_head));
    reals rest = natural.head * factor_tail + natural.tail * (factor_head + factor_tail);
    return with_log_limits(x, product.head + (product.tail + rest));
}

TD_INLINE reals wide_log2(reals x) {
    return log_times(x, LOG2_E_HEAD, LOG2_E_TAIL);
}

TD_INLINE reals wide_log10(reals x) {
    return log_times(x, LOG10_E_HEAD, LOG10_E_TAIL);
}

/* Every positive float is a normal double. */
TD_INLINE reals narrow_log_of_positive(reals x) {
    log_parts parts = split_normal(x);
    reals r = parts.m * look_up(INVERSES, parts.entry) - 1;
    return (parts.k * M_LN2 + look_up(LOGS, parts.entry) + r) + r * r * POLYNOMIAL(r, NARROW_LOG_SERIES);
}

TD_INLINE reals narrow_log(reals x) {
    return with_log_limits(x, narrow_log_of_positive(x));
}

/* 1 + x keeps all the bits of a float that matter, unless that is so small as to be its own result. */
TD_INLINE reals narrow_log1p(reals x) {
    return pick(below(magnitude(x), 0x1p-28), x, narrow_log(1 + x));
}

TD_INLINE reals narrow_log2(reals x) {
    return with_log_limits(x, narrow_log_of_positive(x) * M_LOG2E);
}

TD_INLINE reals narrow_log10(reals x) {
    return with_log_limits(x, narrow_log_of_positive(x) * M_LOG10E);
}

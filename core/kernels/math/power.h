/* x^y = exp(y log x), with the special cases of C's pow. */
#pragma once

#include "core/kernels/math/exponential.h"
#include "core/kernels/math/logarithm.h"

/* A greater exponent changes no result, and could overflow on the way. */
TD_INLINE reals tamed(reals y) {
    return clamp(y, -0x1p100, 0x1p100);
}

TD_INLINE reals wide_pow_of_positive(reals x, reals y) {
    pair log_x = long_log_pair(x);
    pair product = exact_product(log_x.head, tamed(y));
    return exp_of_pair((pair){product.head, product.tail + log_x.tail * tamed(y)});
}

TD_INLINE reals narrow_pow_of_positive(reals x, reals y) {
    return narrow_exp(narrow_log_of_positive(x) * tamed(y));
}

TD_INLINE mask has_fraction(reals y) {
    reals size = least(magnitude(y), all_of(0x1p52));
    return unequal((size + 0x1p52) - 0x1p52, size);
}

/* `power` is |x|^y wherever x is finite and not zero. */
static reals with_pow_cases(reals x, reals y, reals power) {
    mask is_zero = is(x, 0), is_infinite = is(magnitude(x), INFINITY);
    power = pick(is_zero | is_infinite, put(is_zero ^ below(y, 0), 0, all_of(INFINITY)), power);

    mask is_fraction = has_fraction(y);
    mask is_odd = has_fraction(y / 2) & ~is_fraction;
    power = pick(is_odd, with_sign_of(x, power), power);
    power = put(below(x, 0) & ~is_infinite & is_fraction, NAN, power);
    power = pick(is_nan(x), x, pick(is_nan(y), y, power));
    return put(is(y, 0) | is(x, 1), 1, power);
}

/* An exponent of 2, 1/2 or -1 takes one correctly rounded operation, as it does in NumPy. */
TD_INLINE reals any_pow(reals x, reals y, bool is_wide) {
    mask squares = is(y, 2), roots = is(y, 0.5), inverts = is(y, -1);
    reals size = magnitude(x), power = size * size;
    if (any(~(squares | roots | inverts)))
        power = pick(squares, power, is_wide ? wide_pow_of_positive(size, y) : narrow_pow_of_positive(size, y));
    if (any(roots)) power = pick(roots, square_root(size), power);
    if (any(inverts)) power = pick(inverts, 1 / size, power);

    mask is_usual = (above(x, 0) | squares) & below(size, INFINITY) & ~is_nan(y);
    return any(~is_usual) ? with_pow_cases(x, y, power) : power;
}

TD_INLINE reals wide_pow(reals x, reals y) {
    return any_pow(x, y, true);
}

TD_INLINE reals narrow_pow(reals x, reals y) {
    return any_pow(x, y, false);
}

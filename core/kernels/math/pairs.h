/* Numbers held as the sum of two doubles, and the sums and products that lose nothing.
 *
 * A product's rounding error is itself a double, unless it underflows. So a fused multiply-add and the longer way
 * round give the same bits, and this is the one place that may fuse. */
#pragma once

#include "core/kernels/math/lanes.h"

typedef struct {
    reals head, tail;
} pair;

/* Adding -0 changes nothing, so the compiler drops it. */
TD_INLINE pair alone(reals x) {
    return (pair){x, all_of(-0.0)};
}

TD_INLINE reals rounded(pair x) {
    return x.head + x.tail;
}

/* `larger` is zero, or has an exponent no less than that of `smaller`. */
TD_INLINE pair ordered_sum(reals larger, reals smaller) {
    reals sum = larger + smaller;
    return (pair){sum, (larger - sum) + smaller};
}

TD_INLINE pair exact_sum(reals a, reals b) {
    reals sum = a + b;
    reals from_b = sum - a;
    return (pair){sum, (a - (sum - from_b)) + (b - from_b)};
}

/* The same number, with a tail of at most half an ulp. */
TD_INLINE pair normalized(pair x) {
    return ordered_sum(x.head, x.tail);
}

#if defined(__AVX512F__) || defined(__aarch64__)

TD_INLINE pair exact_product(reals a, reals b) {
    reals product = a * b;
#if defined(__AVX512F__)
    return (pair){product, _mm512_fmsub_pd(a, b, product)};
#else
    return (pair){product, vfmaq_f64(-product, a, b)};
#endif
}

TD_INLINE pair product_with_short(reals a, reals short_one) {
    return exact_product(a, short_one);
}

#else

/* Two numbers of 26 bits, whose products are exact. */
TD_INLINE pair halves(reals x) {
    reals spread = x * (0x1p27 + 1);
    reals head = spread - (spread - x);
    return (pair){head, x - head};
}

TD_INLINE pair exact_product(reals a, reals b) {
    reals product = a * b;
    pair x = halves(a), y = halves(b);
    return (pair){product, (((x.head * y.head - product) + x.head * y.tail) + x.tail * y.head) + x.tail * y.tail};
}

/* `short_one` has at most 26 bits, so `a` need only be cut in two. */
TD_INLINE pair product_with_short(reals a, reals short_one) {
    reals product = a * short_one;
    reals head = (reals)((words)a & (UINT64_MAX << 27));
    return (pair){product, (head * short_one - product) + (a - head) * short_one};
}

#endif

/* `divisor` is normalized. */
TD_INLINE pair quotient(pair dividend, pair divisor) {
    reals inverse = 1 / divisor.head;
    reals guess = dividend.head * inverse;
    pair back = exact_product(guess, divisor.head);
    reals remainder = ((dividend.head - back.head) - back.tail) + (dividend.tail - guess * divisor.tail);
    return (pair){guess, remainder * inverse};
}

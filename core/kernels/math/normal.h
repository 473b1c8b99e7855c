/* The normal distribution: erf, and ndtri, which inverts the distribution function. Both are ratios of polynomials. */
#pragma once

#include "core/kernels/math/exponential.h"
#include "core/kernels/math/logarithm.h"

typedef reals vector_function(reals x);

/* From 6 up it rounds to 1. */
TD_INLINE reals erf_by(reals x, vector_function *exponential) {
    reals size = least(magnitude(x), all_of(6)), square = size * size;
    reals small = size + size * POLYNOMIAL(square, ERF_SERIES);
    reals ratio = POLYNOMIAL(size - 1, ERFC_NUMERATOR) / POLYNOMIAL(size - 1, ERFC_DENOMINATOR);
    return with_sign_of(x, pick(below(size, 1), small, 1 - exponential(-square) * ratio));
}

TD_INLINE reals wide_erf(reals x) {
    return erf_by(x, wide_exp);
}

TD_INLINE reals narrow_erf(reals x) {
    return erf_by(x, narrow_exp);
}

/* The size of ndtri where the nearer tail holds exp(-depth^2), which may be nothing or NaN. */
static reals far_quantile(reals depth) {
    reals t = depth - NDTRI_FAR_START;
    reals size = POLYNOMIAL(t, NDTRI_FAR_NUMERATOR) / POLYNOMIAL(t, NDTRI_FAR_DENOMINATOR);
    return put(is(depth, INFINITY), INFINITY, size);
}

/* The centre and the tails are both computed, since a branch between them could not be foreseen. */
TD_INLINE reals ndtri_by(reals p, vector_function *logarithm) {
    reals q = p - 0.5, share = least(p, 1 - p);
    reals inner = (NDTRI_REACH - q) * (NDTRI_REACH + q);
    reals depth = square_root(magnitude(logarithm(share))), outer = depth - NDTRI_TAIL_START;

    mask is_tail = below(inner, 0);
    reals numerator = pick(is_tail, POLYNOMIAL(outer, NDTRI_TAIL_NUMERATOR),
                           POLYNOMIAL(inner, NDTRI_CENTRE_NUMERATOR) * magnitude(q));
    reals denominator =
        pick(is_tail, POLYNOMIAL(outer, NDTRI_TAIL_DENOMINATOR), POLYNOMIAL(inner, NDTRI_CENTRE_DENOMINATOR));
    reals size = numerator / denominator;

    mask is_far = below(share, NDTRI_FAR_SHARE);
    if (!any(is_far)) return with_sign_of(q, size);
    return put(below(share, 0), NAN, with_sign_of(q, pick(is_far, far_quantile(depth), size)));
}

TD_INLINE reals wide_ndtri(reals p) {
    return ndtri_by(p, wide_log);
}

TD_INLINE reals narrow_ndtri(reals p) {
    return ndtri_by(p, narrow_log);
}

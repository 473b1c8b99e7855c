#include "core/op/elementwise.h"

#include <math.h>

enum { FRACTION_BITS = 23, EXPONENT_BIAS = 127, LEAST_NORMAL = 1 << FRACTION_BITS };

/* Positive floats are in the order of their bits, and what lies below the range wraps round to above it. */
static inline bool is_positive_normal(float value) {
    return td_float_bits(value) - LEAST_NORMAL < (uint32_t)(TD_FLOAT_INFINITY - LEAST_NORMAL);
}

/* Has no branch or table to keep it from vectorising. */
static inline float log_of_normal(float value) {
    /* Write value as 2^k * m, with m from sqrt(1/2) to sqrt(2). Moving the bits up by the distance from sqrt(1/2) to 1
     * makes the exponent field step where k does; moving the fraction back down then gives m. */
    const uint32_t root_half = td_float_bits((float)M_SQRT1_2);
    uint32_t moved = td_float_bits(value) + (td_float_bits(1) - root_half);
    int32_t k = (int32_t)(moved >> FRACTION_BITS) - EXPONENT_BIAS;
    double m = td_float_from_bits(moved % LEAST_NORMAL + root_half);

    /* log m = 2 atanh s = 2s + 2s^3/3 + 2s^5/5 + ..., where |s| < 0.172, so the terms up to s^13 are good to 1e-12.
     * They are summed in pairs, which do not wait for each other. */
    double s = (m - 1) / (m + 1);
    double s2 = s * s, s4 = s2 * s2;
    double low = 2.0 / 3 + s2 * (2.0 / 5);
    double middle = 2.0 / 7 + s2 * (2.0 / 9);
    double high = 2.0 / 11 + s2 * (2.0 / 13);
    double tail = low + s4 * (middle + s4 * high);
    return (float)(k * M_LN2 + s * (2 + s2 * tail));
}

#define LOG                                                                                                            \
    TD_GIVES_MOSTLY(TD_SINGLE_OR_DOUBLE(log_of_normal(a), log(a)), TD_SINGLE_OR_DOUBLE(!is_positive_normal(a), false), \
                    logf(a))

TD_ELEMENTWISE(
    log, UNARY, FLOATS, LOG, NULL, ("The values."), .name = "Log", .approximate = true,
    .summary = "Takes the natural logarithm of each element.",
    .details =
        "Zero gives -Infinity and a negative number NaN. Cast typed integers first. A ragged input keeps its lengths.",
    .reference = "ONNX `Log` and `numpy.log`, but not bit for bit: results are within 1 ulp of the true value, and "
                 "up to 3 from ONNX Runtime's in float32.",
    .example = "{\"inputs\":{\"x\":[1,0.5,0]}}", .cost = 3);

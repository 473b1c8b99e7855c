/* Exponentials, logarithms other than Log, and the S-shaped curves made of them. */
#include "core/ops/math/transcendental.h"

TD_TRANSCENDENTAL(exp, UNARY, TD_SINGLE_OR_DOUBLE(expf(a), exp(a)), ("The values."), .name = "Exp",
                  .summary = "Raises e to the power of each element.", .details = TD_UNARY_DETAILS,
                  .reference = "ONNX `Exp` and `numpy.exp`" TD_WITHIN_ULPS(1) TD_AS_GLIBC,
                  .example = "{\"inputs\":{\"x\":[0,1,-2.5]}}", .cost = 10);

TD_TRANSCENDENTAL(expm1, UNARY, expm1(a), ("The values."), .name = "Expm1",
                  .summary = "Gives `exp(x) - 1` for each element.",
                  .details = "It stays accurate near zero, where Exp and Sub do not. " TD_UNARY_DETAILS,
                  .reference = "`numpy.expm1`" TD_WITHIN_ULPS(1) TD_AS_GLIBC,
                  .example = "{\"inputs\":{\"x\":[0,1e-10,1]}}", .cost = 15);

TD_TRANSCENDENTAL(log1p, UNARY, log1p(a), ("The values."), .name = "Log1p",
                  .summary = "Gives `log(1 + x)` for each element.",
                  .details = "It stays accurate near zero, where Add and Log do not. -1 gives -Infinity, and anything "
                             "less NaN. " TD_UNARY_DETAILS,
                  .reference = "`numpy.log1p`" TD_WITHIN_ULPS(1) TD_AS_GLIBC,
                  .example = "{\"inputs\":{\"x\":[0,1e-10,9]}}", .cost = 15);

TD_TRANSCENDENTAL(log2, UNARY, TD_SINGLE_OR_DOUBLE(log2f(a), log2(a)), ("The values."), .name = "Log2",
                  .summary = "Takes the base-2 logarithm of each element.",
                  .details = "Zero gives -Infinity and a negative number NaN. " TD_UNARY_DETAILS,
                  .reference = "`numpy.log2`" TD_WITHIN_ULPS(1) TD_AS_GLIBC,
                  .example = "{\"inputs\":{\"x\":[1,8,0.5]}}", .cost = 10);

TD_TRANSCENDENTAL(log10, UNARY, log10(a), ("The values."), .name = "Log10",
                  .summary = "Takes the base-10 logarithm of each element.",
                  .details = "Zero gives -Infinity and a negative number NaN. " TD_UNARY_DETAILS,
                  .reference = "`numpy.log10`" TD_WITHIN_ULPS(3) TD_AS_GLIBC,
                  .example = "{\"inputs\":{\"x\":[1,1000,0.5]}}", .cost = 15);

TD_TRANSCENDENTAL(tanh, UNARY, tanh(a), ("The values."), .name = "Tanh",
                  .summary = "Takes the hyperbolic tangent of each element.", .details = TD_UNARY_DETAILS,
                  .reference = "ONNX `Tanh` and `numpy.tanh`" TD_WITHIN_ULPS(3),
                  .example = "{\"inputs\":{\"x\":[0,0.5,-20]}}", .cost = 20);

/* Where exp(-x) overflows, 1 + exp(x) is 1, and the result is a subnormal number or zero. */
static inline double sigmoid(double x) {
    double odds_against = exp(-x);
    return isinf(odds_against) ? exp(x) : 1 / (1 + odds_against);
}

TD_TRANSCENDENTAL(sigmoid, UNARY, sigmoid(a), ("The values."), .name = "Sigmoid",
                  .summary = "Gives `1 / (1 + exp(-x))` for each element.", .details = TD_UNARY_DETAILS,
                  .reference = "ONNX `Sigmoid` and `scipy.special.expit`" TD_WITHIN_ULPS(
                      3) " In float64 they equal SciPy's from -709 up.",
                  .example = "{\"inputs\":{\"x\":[0,2,-2]}}", .cost = 12);

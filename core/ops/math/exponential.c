/* Exponentials, logarithms, and the S-shaped curves made of them. */
#include "core/ops/math/transcendental.h"

TD_FUNCTION_OPERATOR(exp, UNARY, ("The values."), .name = "Exp", .summary = "Raises e to the power of each element.",
                     .details = TD_UNARY_DETAILS,
                     .reference = "ONNX `Exp` and `numpy.exp`" TD_WITHIN_ULPS(1) TD_ON_EVERY_PROCESSOR,
                     .example = "{\"inputs\":{\"x\":[0,1,-2.5]}}", .cost = 5);

TD_FUNCTION_OPERATOR(expm1, UNARY, ("The values."), .name = "Expm1", .summary = "Gives `exp(x) - 1` for each element.",
                     .details = "It stays accurate near zero, where Exp and Sub do not. " TD_UNARY_DETAILS,
                     .reference = "`numpy.expm1`" TD_NEARLY_ROUNDED, .example = "{\"inputs\":{\"x\":[0,1e-10,1]}}",
                     .cost = 5);

TD_FUNCTION_OPERATOR(
    log, UNARY, ("The values."), .name = "Log", .summary = "Takes the natural logarithm of each element.",
    .details = "Zero gives -Infinity and a negative number NaN. Cast typed integers first. " TD_UNARY_DETAILS,
    .reference = "ONNX `Log` and `numpy.log`" TD_NEARLY_ROUNDED, .example = "{\"inputs\":{\"x\":[1,0.5,0]}}",
    .cost = 3);

TD_FUNCTION_OPERATOR(
    log1p, UNARY, ("The values."), .name = "Log1p", .summary = "Gives `log(1 + x)` for each element.",
    .details = "It stays accurate near zero, where Add and Log do not. -1 gives -Infinity, and anything "
               "less NaN. " TD_UNARY_DETAILS,
    .reference = "`numpy.log1p`" TD_NEARLY_ROUNDED, .example = "{\"inputs\":{\"x\":[0,1e-10,9]}}", .cost = 5);

TD_FUNCTION_OPERATOR(log2, UNARY, ("The values."), .name = "Log2",
                     .summary = "Takes the base-2 logarithm of each element.",
                     .details = "Zero gives -Infinity and a negative number NaN. " TD_UNARY_DETAILS,
                     .reference = "`numpy.log2`" TD_NEARLY_ROUNDED, .example = "{\"inputs\":{\"x\":[1,8,0.5]}}",
                     .cost = 5);

TD_FUNCTION_OPERATOR(log10, UNARY, ("The values."), .name = "Log10",
                     .summary = "Takes the base-10 logarithm of each element.",
                     .details = "Zero gives -Infinity and a negative number NaN. " TD_UNARY_DETAILS,
                     .reference = "`numpy.log10`" TD_NEARLY_ROUNDED, .example = "{\"inputs\":{\"x\":[1,1000,0.5]}}",
                     .cost = 5);

TD_FUNCTION_OPERATOR(tanh, UNARY, ("The values."), .name = "Tanh",
                     .summary = "Takes the hyperbolic tangent of each element.", .details = TD_UNARY_DETAILS,
                     .reference = "ONNX `Tanh` and `numpy.tanh`" TD_NEARLY_ROUNDED,
                     .example = "{\"inputs\":{\"x\":[0,0.5,-20]}}", .cost = 8);

TD_FUNCTION_OPERATOR(sigmoid, UNARY, ("The values."), .name = "Sigmoid",
                     .summary = "Gives `1 / (1 + exp(-x))` for each element.", .details = TD_UNARY_DETAILS,
                     .reference = "ONNX `Sigmoid` and `scipy.special.expit`" TD_WITHIN_ULPS(3) TD_ON_EVERY_PROCESSOR,
                     .example = "{\"inputs\":{\"x\":[0,2,-2]}}", .cost = 5);

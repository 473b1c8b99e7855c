/* The functions of the normal distribution. */
#include "core/ops/math/transcendental.h"

TD_FUNCTION_OPERATOR(erf, UNARY, ("The values."), .name = "Erf", .summary = "Takes the error function of each element.",
                     .details = TD_UNARY_DETAILS,
                     .reference = "ONNX `Erf` and `scipy.special.erf`" TD_WITHIN_ULPS(2) TD_ON_EVERY_PROCESSOR,
                     .example = "{\"inputs\":{\"x\":[0,0.5,-2]}}", .cost = 8);

TD_FUNCTION_OPERATOR(ndtri, UNARY, ("The probabilities."), .name = "Ndtri",
                     .summary = "Gives the quantile of the standard normal distribution for each probability.",
                     .details = "0 gives -Infinity, 1 Infinity, and anything outside them NaN. " TD_UNARY_DETAILS,
                     .reference = "`scipy.special.ndtri`" TD_WITHIN_ULPS(10) TD_ON_EVERY_PROCESSOR,
                     .example = "{\"inputs\":{\"x\":[0.025,0.5,0.9]}}", .cost = 12);

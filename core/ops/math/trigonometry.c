/* Sin, Cos, Tan and their inverses. glibc's tanf and atan2f can be over 1 ulp off, so only two use float. */
#include "core/ops/math/transcendental.h"

TD_TRANSCENDENTAL(sin, UNARY, TD_SINGLE_OR_DOUBLE(sinf(a), sin(a)), ("The angles, in radians."), .name = "Sin",
                  .summary = "Takes the sine of each element.", .details = "An infinity gives NaN. " TD_UNARY_DETAILS,
                  .reference = "ONNX `Sin` and `numpy.sin`" TD_WITHIN_ULPS(1) TD_AS_GLIBC,
                  .example = "{\"inputs\":{\"x\":[0,0.5,3]}}", .cost = 25);

TD_TRANSCENDENTAL(cos, UNARY, TD_SINGLE_OR_DOUBLE(cosf(a), cos(a)), ("The angles, in radians."), .name = "Cos",
                  .summary = "Takes the cosine of each element.", .details = "An infinity gives NaN. " TD_UNARY_DETAILS,
                  .reference = "ONNX `Cos` and `numpy.cos`" TD_WITHIN_ULPS(1) TD_AS_GLIBC,
                  .example = "{\"inputs\":{\"x\":[0,0.5,3]}}", .cost = 25);

TD_TRANSCENDENTAL(tan, UNARY, tan(a), ("The angles, in radians."), .name = "Tan",
                  .summary = "Takes the tangent of each element.",
                  .details = "An infinity gives NaN. " TD_UNARY_DETAILS,
                  .reference = "ONNX `Tan` and `numpy.tan`" TD_WITHIN_ULPS(1) TD_AS_GLIBC,
                  .example = "{\"inputs\":{\"x\":[0,0.5,3]}}", .cost = 25);

TD_TRANSCENDENTAL(asin, UNARY, asin(a), ("The values."), .name = "Asin",
                  .summary = "Takes the inverse sine of each element.",
                  .details = "The result is in radians, and NaN outside -1 to 1. " TD_UNARY_DETAILS,
                  .reference = "ONNX `Asin` and `numpy.arcsin`" TD_WITHIN_ULPS(1) TD_AS_GLIBC,
                  .example = "{\"inputs\":{\"x\":[0,0.5,-1]}}", .cost = 20);

TD_TRANSCENDENTAL(acos, UNARY, acos(a), ("The values."), .name = "Acos",
                  .summary = "Takes the inverse cosine of each element.",
                  .details = "The result is in radians, and NaN outside -1 to 1. " TD_UNARY_DETAILS,
                  .reference = "ONNX `Acos` and `numpy.arccos`" TD_WITHIN_ULPS(1) TD_AS_GLIBC,
                  .example = "{\"inputs\":{\"x\":[0,0.5,-1]}}", .cost = 20);

TD_TRANSCENDENTAL(atan, UNARY, atan(a), ("The values."), .name = "Atan",
                  .summary = "Takes the inverse tangent of each element.",
                  .details = "The result is in radians. " TD_UNARY_DETAILS,
                  .reference = "ONNX `Atan` and `numpy.arctan`" TD_WITHIN_ULPS(1) TD_AS_GLIBC,
                  .example = "{\"inputs\":{\"x\":[0,1,-20]}}", .cost = 20);

TD_TRANSCENDENTAL(atan2, BINARY, atan2(a, b), ("The y coordinates.", "The x coordinates, of the same dtype."),
                  .name = "Atan2", .summary = "Gives the angle of each point from the positive x axis.",
                  .details = "The result is in radians, from -pi to pi. " TD_BROADCAST_DETAILS,
                  .reference = "`numpy.arctan2`" TD_WITHIN_ULPS(1) TD_AS_GLIBC,
                  .example = "{\"inputs\":{\"x0\":[1,1,-1],\"x1\":[1,-1,0]}}", .cost = 35);

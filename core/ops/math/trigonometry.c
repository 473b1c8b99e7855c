/* Sin, Cos, Tan and their inverses. */
#include "core/ops/math/transcendental.h"

TD_FUNCTION_OPERATOR(sin, UNARY, ("The angles, in radians."), .name = "Sin",
                     .summary = "Takes the sine of each element.",
                     .details = "An infinity gives NaN. " TD_UNARY_DETAILS,
                     .reference = "ONNX `Sin` and `numpy.sin`" TD_NEARLY_ROUNDED,
                     .example = "{\"inputs\":{\"x\":[0,0.5,3]}}", .cost = 8);

TD_FUNCTION_OPERATOR(cos, UNARY, ("The angles, in radians."), .name = "Cos",
                     .summary = "Takes the cosine of each element.",
                     .details = "An infinity gives NaN. " TD_UNARY_DETAILS,
                     .reference = "ONNX `Cos` and `numpy.cos`" TD_NEARLY_ROUNDED,
                     .example = "{\"inputs\":{\"x\":[0,0.5,3]}}", .cost = 8);

TD_FUNCTION_OPERATOR(tan, UNARY, ("The angles, in radians."), .name = "Tan",
                     .summary = "Takes the tangent of each element.",
                     .details = "An infinity gives NaN. " TD_UNARY_DETAILS,
                     .reference = "ONNX `Tan` and `numpy.tan`" TD_NEARLY_ROUNDED,
                     .example = "{\"inputs\":{\"x\":[0,0.5,3]}}", .cost = 8);

TD_FUNCTION_OPERATOR(asin, UNARY, ("The values."), .name = "Asin", .summary = "Takes the inverse sine of each element.",
                     .details = "The result is in radians, and NaN outside -1 to 1. " TD_UNARY_DETAILS,
                     .reference = "ONNX `Asin` and `numpy.arcsin`" TD_NEARLY_ROUNDED,
                     .example = "{\"inputs\":{\"x\":[0,0.5,-1]}}", .cost = 8);

TD_FUNCTION_OPERATOR(acos, UNARY, ("The values."), .name = "Acos",
                     .summary = "Takes the inverse cosine of each element.",
                     .details = "The result is in radians, and NaN outside -1 to 1. " TD_UNARY_DETAILS,
                     .reference = "ONNX `Acos` and `numpy.arccos`" TD_NEARLY_ROUNDED,
                     .example = "{\"inputs\":{\"x\":[0,0.5,-1]}}", .cost = 8);

TD_FUNCTION_OPERATOR(atan, UNARY, ("The values."), .name = "Atan",
                     .summary = "Takes the inverse tangent of each element.",
                     .details = "The result is in radians. " TD_UNARY_DETAILS,
                     .reference = "ONNX `Atan` and `numpy.arctan`" TD_NEARLY_ROUNDED,
                     .example = "{\"inputs\":{\"x\":[0,1,-20]}}", .cost = 8);

TD_FUNCTION_OPERATOR(atan2, BINARY, ("The y coordinates.", "The x coordinates, of the same dtype."), .name = "Atan2",
                     .summary = "Gives the angle of each point from the positive x axis.",
                     .details = "The result is in radians, from -pi to pi. " TD_BROADCAST_DETAILS,
                     .reference = "`numpy.arctan2`" TD_NEARLY_ROUNDED,
                     .example = "{\"inputs\":{\"x0\":[1,1,-1],\"x1\":[1,-1,0]}}", .cost = 8);

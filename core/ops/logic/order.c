/* Less, LessOrEqual, Greater and GreaterOrEqual. */
#include "core/op/elementwise.h"
#include "core/ops/logic/comparison.h"

#define OPERANDS ("The left operand.", "The right operand, of the same dtype.")
#define DETAILS "A comparison with NaN is false, and -0.0 equals 0.0. " TD_BROADCAST_DETAILS

TD_DEFINE_COMPARISONS(less, <)
TD_ELEMENTWISE_OF_LOOPS(less, COMPARISON, NUMBERS, NULL, OPERANDS, .name = "Less",
                        .summary = "Tells where one tensor is less than another.", .details = DETAILS,
                        .reference = "ONNX `Less`, `numpy.less`.", .example = "{\"inputs\":{\"x0\":[1,2,3],\"x1\":2}}");

TD_DEFINE_COMPARISONS(less_or_equal, <=)
TD_ELEMENTWISE_OF_LOOPS(less_or_equal, COMPARISON, NUMBERS, NULL, OPERANDS, .name = "LessOrEqual",
                        .summary = "Tells where one tensor is less than or equal to another.", .details = DETAILS,
                        .reference = "ONNX `LessOrEqual`, `numpy.less_equal`.",
                        .example = "{\"inputs\":{\"x0\":[1,2,3],\"x1\":2}}");

TD_DEFINE_COMPARISONS(greater, >)
TD_ELEMENTWISE_OF_LOOPS(greater, COMPARISON, NUMBERS, NULL, OPERANDS, .name = "Greater",
                        .summary = "Tells where one tensor is greater than another.", .details = DETAILS,
                        .reference = "ONNX `Greater`, `numpy.greater`.",
                        .example = "{\"inputs\":{\"x0\":[1,2,3],\"x1\":2}}");

TD_DEFINE_COMPARISONS(greater_or_equal, >=)
TD_ELEMENTWISE_OF_LOOPS(greater_or_equal, COMPARISON, NUMBERS, NULL, OPERANDS, .name = "GreaterOrEqual",
                        .summary = "Tells where one tensor is greater than or equal to another.", .details = DETAILS,
                        .reference = "ONNX `GreaterOrEqual`, `numpy.greater_equal`.",
                        .example = "{\"inputs\":{\"x0\":[1,2,3],\"x1\":2}}");

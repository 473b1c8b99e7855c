/* Add, Sub and Mul. */
#define TD_WITH_AVX512
#include "core/op/elementwise.h"
#include "core/op/review.h"

#define OPERANDS ("The left operand.", "The right operand, of the same dtype.")

TD_ELEMENTWISE(add, BINARY, NUMBERS, TD_GIVES(TD_FLOAT_OR_INTEGER(a + TD_YIELDING_TO_NAN(b, a), TD_WRAPPING(a) + b)),
               NULL, OPERANDS, .name = "Add", .arithmetic = TD_WRAPS_IF_LARGE, .review = td_review_operands,
               .summary = "Adds two tensors, element by element.", .details = "Integers wrap. " TD_BROADCAST_DETAILS,
               .reference = "ONNX `Add` and `numpy.add`, bit for bit.",
               .example = "{\"inputs\":{\"x0\":[[1,2],[3,4]],\"x1\":[10,20]}}");

TD_ELEMENTWISE(sub, BINARY, NUMBERS, TD_GIVES(TD_WRAPPING(a) - b), NULL, OPERANDS, .name = "Sub",
               .arithmetic = TD_WRAPS_IF_LARGE, .review = td_review_operands,
               .summary = "Subtracts one tensor from another, element by element.",
               .details = "Integers wrap. " TD_BROADCAST_DETAILS,
               .reference = "ONNX `Sub` and `numpy.subtract`, bit for bit.",
               .example = "{\"inputs\":{\"x0\":[[1,2],[3,4]],\"x1\":[10,20]}}");

TD_ELEMENTWISE(mul, BINARY, NUMBERS, TD_GIVES(TD_FLOAT_OR_INTEGER(a *TD_YIELDING_TO_NAN(b, a), TD_WRAPPING(a) * b)),
               NULL, OPERANDS, .name = "Mul", .arithmetic = TD_WRAPS_IF_LARGE, .rows.multiplies = true,
               .review = td_review_operands, .summary = "Multiplies two tensors, element by element.",
               .details = "Integers wrap. A product is rounded before any Add that follows; the two are never "
                          "fused. " TD_BROADCAST_DETAILS,
               .reference = "ONNX `Mul` and `numpy.multiply`, bit for bit.",
               .example = "{\"inputs\":{\"x0\":[[1,2],[3,4]],\"x1\":[10,20]}}");

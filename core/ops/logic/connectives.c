/* Not, And, Or and Xor. A bool is always 0 or 1, so operations on bits serve. */
#define TD_WITH_AVX512
#include "core/op/elementwise.h"

#define OPERANDS ("The left operand.", "The right operand.")

TD_ELEMENTWISE(logical_not, UNARY, BOOLS, TD_GIVES(a ^ 1), NULL, ("The bools."), .name = "Not",
               .summary = "Tells which elements are false.", .details = TD_UNARY_DETAILS,
               .reference = "ONNX `Not`, `numpy.logical_not`.", .example = "{\"inputs\":{\"x\":[true,false]}}");

TD_ELEMENTWISE(logical_and, BINARY, BOOLS, TD_GIVES((a & b)), NULL, OPERANDS, .name = "And",
               .summary = "Tells where both of two tensors are true.", .details = TD_BROADCAST_DETAILS,
               .reference = "ONNX `And`, `numpy.logical_and`.",
               .example = "{\"inputs\":{\"x0\":[true,true,false],\"x1\":[true,false,false]}}");

TD_ELEMENTWISE(logical_or, BINARY, BOOLS, TD_GIVES((a | b)), NULL, OPERANDS, .name = "Or",
               .summary = "Tells where at least one of two tensors is true.", .details = TD_BROADCAST_DETAILS,
               .reference = "ONNX `Or`, `numpy.logical_or`.",
               .example = "{\"inputs\":{\"x0\":[true,true,false],\"x1\":[true,false,false]}}");

TD_ELEMENTWISE(logical_xor, BINARY, BOOLS, TD_GIVES((a ^ b)), NULL, OPERANDS, .name = "Xor",
               .summary = "Tells where exactly one of two tensors is true.", .details = TD_BROADCAST_DETAILS,
               .reference = "ONNX `Xor`, `numpy.logical_xor`.",
               .example = "{\"inputs\":{\"x0\":[true,true,false],\"x1\":[true,false,false]}}");

/* Add, Sub and Mul. */
#include "core/op/elementwise.h"

/* Integers are unsigned, and at least as wide as int, so that they wrap. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define ARITHMETIC(name, operator)                                                                                     \
    TD_BINARY(name##_u8, uint8_t, uint8_t, (unsigned)a operator b)                                                     \
    TD_BINARY(name##_u16, uint16_t, uint16_t, (unsigned)a operator b)                                                  \
    TD_BINARY(name##_u32, uint32_t, uint32_t, a operator b)                                                            \
    TD_BINARY(name##_u64, uint64_t, uint64_t, a operator b)                                                            \
    TD_BINARY_FLOATS(name, a operator b, a operator b)                                                                 \
    static td_status name##_run(td_call *call) {                                                                       \
        static td_elementwise *const kernels[] = {TD_INTEGER_KERNELS(name, u), TD_FLOAT_KERNELS(name)};                \
        return td_broadcast_run(call, kernels[call->out->dtype], NULL);                                                \
    }
// NOLINTEND(bugprone-macro-parentheses)

ARITHMETIC(add, +)
ARITHMETIC(sub, -)
ARITHMETIC(mul, *)

static const td_input_spec operands[] = {{"x0", "The left operand.", TD_NUMBERS, TD_IN_OPERAND},
                                         {"x1", "The right operand, of the same dtype.", TD_NUMBERS, TD_IN_OPERAND},
                                         {0}};
static const td_output_spec result[] = {{"output", "The broadcast shape, in the operands' dtype."}, {0}};

const td_op td_op_add = {
    .name = "Add",
    .summary = "Adds two tensors, element by element.",
    .details = "Integers wrap. " TD_BROADCAST_DETAILS,
    .reference = "ONNX `Add` and `numpy.add`, bit for bit.",
    .example = "{\"inputs\":{\"x0\":[[1,2],[3,4]],\"x1\":[10,20]}}",
    .inputs = operands,
    .outputs = result,
    .infer = td_broadcast_infer,
    .run = add_run,
};

const td_op td_op_sub = {
    .name = "Sub",
    .summary = "Subtracts one tensor from another, element by element.",
    .details = "Integers wrap. " TD_BROADCAST_DETAILS,
    .reference = "ONNX `Sub` and `numpy.subtract`, bit for bit.",
    .example = "{\"inputs\":{\"x0\":[[1,2],[3,4]],\"x1\":[10,20]}}",
    .inputs = operands,
    .outputs = result,
    .infer = td_broadcast_infer,
    .run = sub_run,
};

const td_op td_op_mul = {
    .name = "Mul",
    .summary = "Multiplies two tensors, element by element.",
    .details = "Integers wrap. A product is rounded before any Add that follows; the two are never "
               "fused. " TD_BROADCAST_DETAILS,
    .reference = "ONNX `Mul` and `numpy.multiply`, bit for bit.",
    .example = "{\"inputs\":{\"x0\":[[1,2],[3,4]],\"x1\":[10,20]}}",
    .inputs = operands,
    .outputs = result,
    .infer = td_broadcast_infer,
    .run = mul_run,
};

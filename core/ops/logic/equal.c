#include "core/op/elementwise.h"

TD_BINARY(equal_u8, uint8_t, uint8_t, a == b)
TD_BINARY(equal_u16, uint16_t, uint8_t, a == b)
TD_BINARY(equal_u32, uint32_t, uint8_t, a == b)
TD_BINARY(equal_u64, uint64_t, uint8_t, a == b)
TD_BINARY(equal_f16, uint16_t, uint8_t, td_half_to_float(a) == td_half_to_float(b))
TD_BINARY(equal_f32, float, uint8_t, a == b)
TD_BINARY(equal_f64, double, uint8_t, a == b)
TD_BINARY(equal_text, td_string, uint8_t, td_string_equal(a, b))

/* Broadcasting reads each string many times; a comparison reads no more than either side has. */
static td_status spend_on_text(td_call *call) {
    TD_TRY(td_broadcast_shape(call));
    size_t count = td_tensor_count(call->out);
    if (count == 0) return TD_OK;
    uint64_t left = td_size_mul(td_text_bytes(call->in[0]), count / td_tensor_count(call->in[0]));
    uint64_t right = td_size_mul(td_text_bytes(call->in[1]), count / td_tensor_count(call->in[1]));
    return td_call_charge_bytes(call, left < right ? left : right);
}

static td_status equal_infer(td_call *call) {
    call->out->dtype = TD_BOOL;
    return td_broadcast_infer(call);
}

static td_status equal_run(td_call *call) {
    static td_elementwise *const kernels[] = {
        [TD_BOOL] = equal_u8, TD_INTEGER_KERNELS(equal, u), TD_FLOAT_KERNELS(equal), [TD_STRING] = equal_text};
    if (call->in[0]->dtype == TD_STRING) TD_TRY(spend_on_text(call));
    return td_broadcast_run(call, kernels[call->in[0]->dtype], NULL);
}

const td_op td_op_equal = {
    .name = "Equal",
    .summary = "Compares two tensors, element by element.",
    .details = "NaN equals nothing, and -0.0 equals 0.0. Strings are compared byte for byte. " TD_BROADCAST_DETAILS,
    .reference = "ONNX `Equal` (opset 19), `numpy.equal`.",
    .example = "{\"inputs\":{\"x0\":[\"a\",\"?\",\"b\"],\"x1\":\"?\"}}",
    .inputs = (const td_input_spec[]){{"x0", "The left operand.", TD_ANY, TD_IN_OPERAND},
                                      {"x1", "The right operand, of the same dtype.", TD_ANY, TD_IN_OPERAND},
                                      {0}},
    .outputs = (const td_output_spec[]){{"output", "bool, in the broadcast shape."}, {0}},
    .infer = equal_infer,
    .run = equal_run,
};

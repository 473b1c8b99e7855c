#include "core/op/elementwise.h"
#include "core/ops/logic/comparison.h"

TD_DEFINE_COMPARISONS(equal, ==)
TD_DEFINE_LOOPS(equal, COMPARISON, BOOLS, TD_GIVES(a == b))

/* Categories are short, and whether two agree is as good as random. So these take no call, and no branch on a byte. */
TD_INLINE bool same_text(td_string a, td_string b) {
    if (a.size != b.size) return false;
    if (a.size < 4 || a.size > 16) return td_string_equal(a, b);
    const size_t last = a.size - 4, second = last < 4 ? last : 4, places[] = {0, second, last - second, last};
    uint32_t differences = 0;
    for (size_t i = 0; i < 4; i++) {
        uint32_t in_a, in_b;
        memcpy(&in_a, a.bytes + places[i], 4);
        memcpy(&in_b, b.bytes + places[i], 4);
        differences |= in_a ^ in_b;
    }
    return !differences;
}

TD_DEFINE_LOOP(equal_string, TD_FORM_COMPARISON(string), TD_GIVES(same_text(a, b)))

/* Broadcasting reads each string many times; a comparison reads no more than either side has. */
static td_status charge_for_text(td_call *call) {
    TD_TRY(td_broadcast_shape(call));
    size_t count = td_tensor_count(call->out);
    if (count == 0) return TD_OK;
    uint64_t left = td_size_mul(td_text_bytes(call->in[0]), count / td_tensor_count(call->in[0]));
    uint64_t right = td_size_mul(td_text_bytes(call->in[1]), count / td_tensor_count(call->in[1]));
    return td_call_charge_bytes(call, left < right ? left : right);
}

static td_status equal_run(td_call *call) {
    static td_loop_table loops = {[TD_STRING] = TD_BY_ISA(equal_string),
                                  TD_FOR_NUMBERS_AND_BOOLS(TD_BY_DTYPE_AND_ISA, equal)};
    td_dtype dtype = call->in[0]->dtype;
    td_map map = {td_loop_for(loops, dtype)};
    if (dtype == TD_STRING) {
        TD_TRY(charge_for_text(call));
        map.extra_cost = 4;
    }
    return td_broadcast_run(call, map);
}

const td_op td_op_equal = {
    .name = "Equal",
    .summary = "Compares two tensors, element by element.",
    .details = "NaN equals nothing, and -0.0 equals 0.0. Strings are compared byte for byte. " TD_BROADCAST_DETAILS,
    .reference = "ONNX `Equal` (opset 19), `numpy.equal`.",
    .example = "{\"inputs\":{\"x0\":[\"a\",\"?\",\"b\"],\"x1\":\"?\"}}",
    TD_SIGNATURE_COMPARISON(TD_NUMBERS_AND_BOOLS | TD_ONLY(TD_STRING), "The left operand.",
                            "The right operand, of the same dtype."),
    .run = equal_run,
};

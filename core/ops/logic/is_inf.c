#include "core/op/elementwise.h"

enum { DETECT_POSITIVE, DETECT_NEGATIVE };

/* `b` and `c` are the two infinities; one that is not wanted is NaN, which equals nothing. */
#define TD_FORM_MATCH(T) boolean, T, float32, float32
TD_DEFINE_LOOPS(is_either, MATCH, FLOATS, TD_GIVES((a == b) | (a == c)))

static td_status is_inf_run(td_call *call) {
    static td_loop_table loops = TD_LOOP_TABLE(is_either, FLOATS);
    const td_tensor *x = call->in[0];
    float highest = call->args[DETECT_POSITIVE].integer ? INFINITY : NAN;
    float lowest = call->args[DETECT_NEGATIVE].integer ? -INFINITY : NAN;
    td_tensor positive = {.dtype = TD_FLOAT32, .data = &highest}, negative = {.dtype = TD_FLOAT32, .data = &lowest};
    TD_TRY(td_call_alloc_like(call, x));
    td_map map = {td_loop_for(loops, x->dtype)};
    return td_broadcast_fill(call, map, call->out, (const td_tensor *[]){x, &positive, &negative});
}

const td_op td_op_is_inf = {
    .name = "IsInf",
    .summary = "Tells which elements are infinite.",
    .details = "NaN is not infinite. " TD_UNARY_DETAILS,
    .reference = "ONNX `IsInf`; `numpy.isinf`, `numpy.isposinf` or `numpy.isneginf`.",
    .example = "{\"inputs\":{\"x\":{\"dtype\":\"float64\",\"data\":[1.5,\"Infinity\",\"-Infinity\"]}}}",
    TD_SIGNATURE_PREDICATE(TD_FLOATS, "The values."),
    .args = (const td_arg_spec[]){{"detect_positive", "Whether Infinity counts.", TD_ARG_FLAG, .fallback = true},
                                  {"detect_negative", "Whether -Infinity counts.", TD_ARG_FLAG, .fallback = true},
                                  {0}},
    .run = is_inf_run,
};

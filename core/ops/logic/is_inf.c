#include "core/op/elementwise.h"
#include "core/ops/logic/comparison.h"

enum { DETECT_POSITIVE, DETECT_NEGATIVE };

TD_DEFINE_PREDICATES(is_either, isinf(a) != 0)

/* `b` is the one infinity that is wanted; or NaN, which equals nothing. */
#define TD_FORM_MATCH(T) boolean, T, float32, absent
TD_DEFINE_LOOPS(is_one, MATCH, FLOATS, TD_GIVES(a == b))

static td_status is_inf_run(td_call *call) {
    static td_loop_table either = TD_LOOP_TABLE(is_either, FLOATS), one = TD_LOOP_TABLE(is_one, FLOATS);
    const td_tensor *x = call->in[0];
    bool positive = call->args[DETECT_POSITIVE].integer, negative = call->args[DETECT_NEGATIVE].integer;
    if (positive && negative) return td_broadcast_run(call, (td_map){td_loop_for(either, x->dtype)});

    float infinity = positive ? INFINITY : negative ? -INFINITY : NAN;
    td_tensor wanted = {.dtype = TD_FLOAT32, .data = &infinity};
    TD_TRY(td_call_alloc_like(call, x));
    td_map map = {td_loop_for(one, x->dtype)};
    return td_broadcast_fill(call, map, call->out, (const td_tensor *[TD_MAX_OPERANDS]){x, &wanted});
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

#define TD_WITH_AVX512
#include "core/op/elementwise.h"

enum { X, MIN, MAX };

/* Every comparison with NaN is false, so it stays. */
#define AT_LEAST(x, low) ((x) < (low) ? (low) : (x))
#define AT_MOST(x, high) ((x) > (high) ? (high) : (x))

TD_DEFINE_LOOPS(raise, BINARY, NUMBERS, TD_GIVES(AT_LEAST(a, b)))
TD_DEFINE_LOOPS(clip, TERNARY, NUMBERS, TD_GIVES(AT_MOST(AT_LEAST(a, b), c)))

/* An omitted `min` is read as `x` itself, which raises nothing. */
static td_status clip_run(td_call *call) {
    static td_loop_table without_max = TD_LOOP_TABLE(raise, NUMBERS);
    static td_loop_table with_max = TD_LOOP_TABLE(clip, NUMBERS);
    td_loop *loop = td_loop_for(call->in[MAX] ? with_max : without_max, call->out->dtype);
    return td_broadcast_run(call, (td_map){loop});
}

const td_op td_op_clip = {
    .name = "Clip",
    .summary = "Limits each element to a range.",
    .details = "NaN passes through, and a bound that is NaN or omitted limits nothing, so infinities stay. Where `min` "
               "is above `max`, the result is `max`. "
               "A bound may be a tensor, such as one value for each column. " TD_BROADCAST_DETAILS,
    .reference = "ONNX `Clip`; `numpy.clip`, except that a NaN bound gives NaN there. Where a bound is omitted, ONNX "
                 "Runtime makes an infinity the largest finite value.",
    .example = "{\"inputs\":{\"x\":[-2,3,9],\"min\":0,\"max\":5}}",
    .inputs = (const td_input_spec[]){{"x", "The values.", TD_NUMBERS, TD_IN_OPERAND},
                                      {"min", "The lower bound.", TD_NUMBERS, TD_IN_OPERAND | TD_IN_OPTIONAL},
                                      {"max", "The upper bound.", TD_NUMBERS, TD_IN_OPERAND | TD_IN_OPTIONAL},
                                      {0}},
    .outputs = (const td_output_spec[]){{"output", "Like `x`, broadcast with the bounds."}, {0}},
    .rows = {TD_ROWS_CHECKED, td_track_broadcast},
    .infer = td_broadcast_infer,
    .run = clip_run,
};

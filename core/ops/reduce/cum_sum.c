#include "core/op/segments/scan.h"
#include "core/op/sizes.h"
#include "core/op/track.h"

enum { X, AXIS };
enum { EXCLUSIVE, REVERSE };

static td_status find_axis(td_call *call, int *axis) {
    return td_call_axis(call, call->input_places[AXIS], td_index_at(call->in[AXIS], 0), call->in[X]->rank, axis);
}

static td_status cum_sum_infer(td_call *call) {
    int axis;
    return td_is_type(call->in[AXIS]) || call->in[X]->rank == TD_UNKNOWN_RANK ? TD_OK : find_axis(call, &axis);
}

static td_status cum_sum_run(td_call *call) {
    const td_tensor *x = call->in[X];
    int axis;
    TD_TRY(find_axis(call, &axis));
    TD_TRY(td_call_alloc_like(call, x));
    return td_call_scan(call, x,
                        (td_scan){.scanner = TD_SCAN_PLAIN_SUM,
                                  .segments = {.count = td_extent(x, 0, axis),
                                               .length = (size_t)x->shape[axis],
                                               .width = td_extent(x, axis + 1, x->rank)},
                                  .reverse = call->args[REVERSE].integer,
                                  .exclusive = call->args[EXCLUSIVE].integer});
}

static td_status cum_sum_check_rows(td_track *track) {
    const td_tensor *axis = track->call->in[AXIS];
    TD_TRY(td_track_need_same(track, AXIS));
    td_axis_list axes = {.count = TD_UNKNOWN_RANK};
    if (!td_is_type(axis)) axes = (td_axis_list){1, {td_index_at(axis, 0)}};
    return td_track_along(track, &axes, false, "give another axis");
}

const td_op td_op_cum_sum = {
    .name = "CumSum",
    .arithmetic = TD_WRAPS_IF_LARGE,
    .summary = "Gives the running sum along an axis.",
    .details = "Sums run in order, in the dtype of `x`. Integers wrap; float16 runs in float32, and each result is "
               "rounded once. A NaN spreads to all that follow it.",
    .reference =
        "ONNX `CumSum`; `numpy.cumsum` bit for bit, but for float16, whose running sum NumPy rounds at each step.",
    .example = "{\"args\":{\"axis\":1},\"inputs\":{\"x\":[[1,2,3],[4,5,6]]}}",
    .inputs = (const td_input_spec[]){{"x", "Dense; SequenceScan takes ragged rows.", TD_NUMBERS},
                                      {"axis", "The axis to sum along; negative counts from the end.", TD_INTEGERS, 0,
                                       TD_RANK(0)},
                                      {0}},
    .args =
        (const td_arg_spec[]){{"exclusive", "Leave each element out of its own sum, so the first is 0.", TD_ARG_FLAG},
                              {"reverse", "Sum from the last element to the first.", TD_ARG_FLAG},
                              {0}},
    .outputs = (const td_output_spec[]){{"output", "In the shape and dtype of `x`."}, {0}},
    .rows = {TD_ROWS_CHECKED, cum_sum_check_rows},
    .infer = cum_sum_infer,
    .run = cum_sum_run,
};

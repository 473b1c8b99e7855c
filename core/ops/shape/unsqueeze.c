#include "core/op/axis_set.h"
#include "core/op/sizes.h"
#include "core/op/track.h"
#include "core/op/vector_rows.h"

enum { X, AXES };

/* The output starts as `x`, or as its type. */
static td_status insert_axes(td_call *call) {
    td_axis_list axes;
    td_axis_set added;
    TD_TRY(td_call_axis_list(call, AXES, &axes));
    TD_TRY(td_call_check_new_dense_axes(call, &axes));
    int rank = call->in[X]->rank + axes.count;
    TD_TRY(td_call_check_rank(call, rank));
    TD_TRY(td_call_axis_set(call, AXES, rank, &added));
    for (int axis = 0; axis < rank; axis++)
        if (added.has[axis]) td_insert_axis(call->out, axis, 1);
    return TD_OK;
}

static td_status unsqueeze_infer(td_call *call) {
    td_axis_list axes;
    TD_TRY(td_call_axis_list(call, AXES, &axes));
    if (call->in[X]->rank != TD_UNKNOWN_RANK && axes.count != TD_UNKNOWN_RANK) return insert_axes(call);
    *call->out = td_type(call->out->dtype, TD_UNKNOWN_RANK, false);
    td_keep_lengths(call->out, call->in[X]);
    return TD_OK;
}

static td_status unsqueeze_run(td_call *call) {
    *call->out = *call->in[X];
    return insert_axes(call);
}

static td_status unsqueeze_check_rows(td_track *track) {
    td_axis_list axes;
    TD_TRY(td_track_first(track));
    TD_TRY(td_call_axis_list(track->call, AXES, &axes));
    return track->out.kind == TD_BY_RECORD ? td_track_new_axes(track, &axes) : TD_OK;
}

const td_op td_op_unsqueeze = {
    .name = "Unsqueeze",
    .summary = "Inserts axes of size 1.",
    .details = "`axes` are positions in the output, in any order; negative ones count from its end. Ragged rows keep "
               "their lengths, and need negative axes: -1 makes `[B,-1]` into `[B,-1,1]`, a weight for each vector.",
    .reference = "ONNX `Unsqueeze`, `numpy.expand_dims`.",
    .example = "{\"inputs\":{\"x\":[1,2,3],\"axes\":[1]}}",
    .inputs = (const td_input_spec[]){{"x", "The elements.", TD_ANY, TD_IN_TABLE | TD_IN_RAGGED},
                                      {"axes", "Where the new axes go.", TD_INTEGERS, TD_IN_LIST, TD_RANK(1)},
                                      {0}},
    .outputs = (const td_output_spec[]){{"output", "`x` with those axes."}, {0}},
    .rows = {TD_ROWS_CHECKED, unsqueeze_check_rows},
    .infer = unsqueeze_infer,
    .run = unsqueeze_run,
};

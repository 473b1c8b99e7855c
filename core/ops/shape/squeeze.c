#include "core/op/axis_set.h"
#include "core/op/sizes.h"
#include "core/op/track.h"
#include "core/op/vector_rows.h"

#include <inttypes.h>

enum { X, AXES };

static bool has_fixed_shape(const td_tensor *x) {
    for (int axis = 0; axis < x->rank; axis++)
        if (!td_size_is_fixed(x->shape[axis])) return false;
    return x->rank != TD_UNKNOWN_RANK;
}

static td_status check_vector_rows(td_call *call) {
    if (!call->in[X]->ragged) return TD_OK;
    td_axis_list axes = {0};
    if (call->in[AXES]) TD_TRY(td_call_axis_list(call, AXES, &axes));
    return td_call_check_dense_axes(call, &axes, "SequencePool");
}

static td_status find_dropped_axes(td_call *call, td_axis_set *dropped) {
    const td_tensor *x = call->in[X];
    if (call->in[AXES]) return td_call_axis_set(call, AXES, x->rank, dropped);
    *dropped = (td_axis_set){0};
    for (int axis = 0; axis < x->rank; axis++) dropped->has[axis] = x->shape[axis] == 1;
    return TD_OK;
}

static void drop_axes(td_tensor *tensor, const td_axis_set *dropped) {
    for (int axis = tensor->rank - 1; axis >= 0; axis--)
        if (dropped->has[axis]) td_remove_axis(tensor, axis);
}

static td_status squeeze_infer(td_call *call) {
    const td_tensor *x = call->in[X];
    TD_TRY(check_vector_rows(call));
    td_axis_list axes = {.count = TD_UNKNOWN_RANK};
    if (call->in[AXES]) TD_TRY(td_call_axis_list(call, AXES, &axes));
    bool is_known = call->in[AXES] ? x->rank != TD_UNKNOWN_RANK && axes.count != TD_UNKNOWN_RANK : has_fixed_shape(x);
    if (!is_known) {
        *call->out = td_type(x->dtype, TD_UNKNOWN_RANK, false);
        td_keep_lengths(call->out, x);
        return TD_OK;
    }
    td_axis_set dropped;
    TD_TRY(find_dropped_axes(call, &dropped));
    drop_axes(call->out, &dropped);
    return TD_OK;
}

static td_status squeeze_run(td_call *call) {
    const td_tensor *x = call->in[X];
    TD_TRY(check_vector_rows(call));
    td_axis_set dropped;
    TD_TRY(find_dropped_axes(call, &dropped));
    for (int axis = 0; axis < x->rank; axis++)
        if (dropped.has[axis] && x->shape[axis] != 1)
            return td_fail_input(call, AXES, TD_ERR_SHAPE,
                                 "x has shape %s, whose axis %d has size %" PRId64 " and not 1", td_shape_text(x).text,
                                 axis, x->shape[axis]);
    *call->out = *x;
    drop_axes(call->out, &dropped);
    return TD_OK;
}

static td_status squeeze_check_rows(td_track *track) {
    TD_TRY(td_track_first(track));
    if (track->out.kind == TD_BATCH_SIZE) return TD_OK;
    td_axis_list axes = {1, {track->in[X].at}}; /* without axes, a batch of one record would lose that one */
    if (track->call->in[AXES]) TD_TRY(td_call_axis_list(track->call, AXES, &axes));
    return td_track_along(track, &axes, true, "give axes that leave that one out");
}

const td_op td_op_squeeze = {
    .name = "Squeeze",
    .summary = "Removes axes of size 1.",
    .details = "Without `axes` it removes every axis of size 1, which a row-wise pipeline refuses: a batch of one "
               "record would lose its first axis. An empty `axes` removes none. An axis of another size is an error.",
    .reference = "ONNX `Squeeze`, `numpy.squeeze`.",
    .example = "{\"inputs\":{\"x\":[[1],[2],[3]],\"axes\":[1]}}",
    .inputs =
        (const td_input_spec[]){{"x", "The elements. " TD_VECTOR_ROWS_DETAILS, TD_ANY, TD_IN_TABLE | TD_IN_RAGGED},
                                {"axes", "The axes to remove; negative ones count from the end.", TD_INTEGERS,
                                 TD_IN_LIST | TD_IN_OPTIONAL, TD_RANK(1)},
                                {0}},
    .outputs = (const td_output_spec[]){{"output", "`x` without those axes."}, {0}},
    .rows = {TD_ROWS_CHECKED, squeeze_check_rows},
    .infer = squeeze_infer,
    .run = squeeze_run,
};

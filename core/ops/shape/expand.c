#include "core/op/axis_list.h"
#include "core/op/broadcast.h"
#include "core/op/track.h"

enum { X, SHAPE };

static td_status read_target(td_call *call, td_tensor *target) {
    td_axis_list shape;
    TD_TRY(td_call_axis_list(call, SHAPE, &shape));
    *target = (td_tensor){.rank = shape.count};
    memcpy(target->shape, shape.at, sizeof shape.at);
    for (int i = 0; i < shape.count; i++)
        if (shape.at[i] < 0) return td_fail_element(call, SHAPE, (size_t)i, "is negative; 1 keeps an extent");
    return TD_OK;
}

/* The output has the higher of the two ranks, so both must be known. */
static td_status expand_infer(td_call *call) {
    td_tensor target, *out = call->out;
    TD_TRY(read_target(call, &target));
    int target_rank = td_call_shape_rank(call, SHAPE);
    if (out->rank == TD_UNKNOWN_RANK || target_rank == TD_UNKNOWN_RANK) {
        *out = td_type(out->dtype, TD_UNKNOWN_RANK, false);
        return TD_OK;
    }
    if (target.rank == TD_UNKNOWN_RANK) target = td_type(out->dtype, target_rank, false);
    while (out->rank < target_rank) td_insert_axis(out, 0, 1);
    td_broadcast_sizes(out, &target);
    return TD_OK;
}

static td_status expand_run(td_call *call) {
    const td_tensor *x = call->in[X];
    td_tensor target, *out = call->out;
    TD_TRY(read_target(call, &target));
    *out = *x;
    if (!td_broadcast_join(out, &target))
        return td_fail_input(call, SHAPE, TD_ERR_SHAPE, "x has shape %s, which does not broadcast with %s",
                             td_shape_text(x).text, td_shape_text(&target).text);
    TD_TRY(td_tensor_check_size(out, call->arena, call->err));
    if (td_tensor_count(out) == td_tensor_count(x)) return TD_OK;
    TD_TRY(td_call_alloc(call, out));
    return td_broadcast_copy(call, x);
}

/* Repeats along an axis whose size is that of the records' axis in some tensor. */
static td_status track_batch_size(td_track *track, const td_tensor *target) {
    const td_tensor *x = track->call->in[X];
    td_spread size = track->in[SHAPE];
    int rank = track->call->out->rank, added = rank - x->rank;
    track->out = (td_spread){TD_BY_RECORD, size.at + rank - target->rank, size.shares};
    if (!td_is_size_of(track, target->shape[size.at], size.shares)) return td_track_need_same(track, SHAPE);
    if (track->in[X].kind != TD_SAME_FOR_ALL) return td_track_carry(track, X, track->in[X].at + added);
    return track->out.at < added ? TD_OK : td_track_need_one(track, X, x->shape[track->out.at - added]);
}

static td_status expand_check_rows(td_track *track) {
    td_call *call = track->call;
    if (track->in[SHAPE].kind == TD_BY_RECORD) return td_track_need_same(track, SHAPE);
    if (td_is_type(call->in[SHAPE]) || call->out->rank == TD_UNKNOWN_RANK) return td_track_defer(track);
    td_tensor target;
    TD_TRY(read_target(call, &target));
    if (track->in[SHAPE].kind == TD_BATCH_SIZE) return track_batch_size(track, &target);
    TD_TRY(td_track_carry(track, X, track->in[X].at + call->out->rank - call->in[X]->rank));
    int entry = track->out.at - (call->out->rank - target.rank);
    return entry < 0 ? TD_OK : td_track_need_one(track, SHAPE, target.shape[entry]);
}

const td_op td_op_expand = {
    .name = "Expand",
    .summary = "Repeats a tensor to fill a shape.",
    .details = "`x` and `shape` broadcast both ways, so a 1 in `shape` keeps the extent of `x`. `x` must be dense.",
    .reference = "ONNX `Expand`; `numpy.broadcast_to` with the shape from `numpy.broadcast_shapes`.",
    .example = "{\"inputs\":{\"x\":[[1],[2]],\"shape\":[2,3]}}",
    .inputs = (const td_input_spec[]){{"x", "What to repeat.", TD_ANY},
                                      {"shape", "The extents to reach.", TD_INTEGERS, TD_IN_LIST, TD_RANK(1)},
                                      {0}},
    .outputs = (const td_output_spec[]){{"output", "The broadcast shape."}, {0}},
    .rows = {TD_ROWS_CHECKED, expand_check_rows},
    .infer = expand_infer,
    .run = expand_run,
};

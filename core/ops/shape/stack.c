#include "core/op/sizes.h"
#include "core/op/track.h"
#include "core/tensor/move.h"

enum { AXIS };

static td_status resolve_axis(td_call *call, int *axis) {
    int rank = call->in[0]->rank + 1;
    TD_TRY(td_call_check_rank(call, rank));
    return td_call_axis(call, call->args[AXIS].place, call->args[AXIS].integer, rank, axis);
}

static td_status stack_infer(td_call *call) {
    if (call->in[0]->rank == TD_UNKNOWN_RANK) return TD_OK;
    int axis;
    TD_TRY(resolve_axis(call, &axis));
    td_insert_axis(call->out, axis, (int64_t)call->input_count);
    return TD_OK;
}

static td_status stack_run(td_call *call) {
    const td_tensor *first = call->in[0];
    td_tensor *out = call->out;
    int axis;
    TD_TRY(resolve_axis(call, &axis));
    TD_NEW(const void *, sources, call->input_count, call->arena, call->err);
    for (size_t i = 0; i < call->input_count; i++) {
        if (!td_same_shape(call->in[i], first))
            return td_fail_input(call, i, TD_ERR_SHAPE, "x%zu has shape %s but x0 has shape %s", i,
                                 td_shape_text(call->in[i]).text, td_shape_text(first).text);
        sources[i] = call->in[i]->data;
    }
    out->rank = first->rank + 1;
    for (int i = 0; i < axis; i++) out->shape[i] = first->shape[i];
    out->shape[axis] = (int64_t)call->input_count;
    for (int i = axis; i < first->rank; i++) out->shape[i + 1] = first->shape[i];
    TD_TRY(td_call_alloc(call, out));
    size_t rows = td_extent(first, 0, axis);
    size_t row_bytes = td_extent(first, axis, first->rank) * td_dtype_size(first->dtype);
    return td_move_interleaved(out->data, sources, call->input_count, rows, row_bytes, call->arena, call->err);
}

/* A shape that is put together from single values, one of which is the size of the batch. */
static td_status track_sizes(td_track *track) {
    for (size_t i = 0; i < track->call->input_count; i++) {
        if (track->out.kind != TD_SAME_FOR_ALL) {
            TD_TRY(td_track_need_same(track, i));
        } else if (track->in[i].kind == TD_BATCH_SIZE) {
            track->out = track->in[i];
            track->out.at = (int)i;
        }
    }
    return TD_OK;
}

static td_status stack_check_rows(td_track *track) {
    const td_call *call = track->call;
    bool has_records = false;
    for (size_t i = 0; i < call->input_count; i++) has_records |= track->in[i].kind == TD_BY_RECORD;
    if (!has_records) return track_sizes(track);
    for (size_t i = 0; i < call->input_count; i++) TD_TRY(td_track_carry(track, i, track->in[i].at));
    return td_track_new_axes(track, &(td_axis_list){1, {call->args[AXIS].integer}});
}

const td_op td_op_stack = {
    .name = "Stack",
    .summary = "Joins tensors of one shape and dtype along a new axis.",
    .details = "Different dtypes are refused, since NumPy and PyTorch promote them differently.",
    .reference = "`numpy.stack`. It also follows MACE `Stack` and `torch.stack`, which the tests do not run.",
    .example = "{\"args\":{\"axis\":1},\"inputs\":{\"x0\":[1,2,3],\"x1\":[4,5,6]}}",
    .inputs = (const td_input_spec[]){{"x0", "The tensors to join.", TD_ANY, TD_IN_VARIADIC | TD_IN_SHARED}, {0}},
    .args =
        (const td_arg_spec[]){{"axis", "Where the new axis goes; negative counts from the end.", TD_ARG_INTEGER}, {0}},
    .outputs = (const td_output_spec[]){{"output", "One rank higher than the inputs."}, {0}},
    .rows = {TD_ROWS_CHECKED, stack_check_rows},
    .infer = stack_infer,
    .run = stack_run,
};

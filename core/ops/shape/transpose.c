#include "core/op/sizes.h"
#include "core/op/track.h"
#include "core/tensor/move.h"

#include <inttypes.h>

enum { AXES, PERM };

static td_status resolve_axes(td_call *call, int rank, int *axes) {
    size_t arg = call->args[PERM].given ? PERM : AXES;
    const td_arg *given = &call->args[arg];
    int64_t count = given->given ? given->tensor.shape[0] : 0;
    bool reversed = count == 0;
    if (!reversed && count != rank)
        return td_fail_arg(call, arg, TD_ERR_ARG, "%s has %" PRId64 " items but x has rank %d",
                           call->op->args[arg].name, count, rank);
    bool seen[TD_MAX_RANK] = {0};
    for (int i = 0; i < rank; i++) {
        int64_t axis = reversed ? rank - 1 - i : td_integer_at(&given->tensor, (size_t)i);
        TD_TRY(td_call_axis(call, given->place, axis, rank, &axes[i]));
        if (seen[axes[i]])
            return td_fail_arg(call, arg, TD_ERR_ARG, "%s names axis %d twice", call->op->args[arg].name, axes[i]);
        seen[axes[i]] = true;
    }
    return TD_OK;
}

static td_status transpose_infer(td_call *call) {
    if (call->args[AXES].given && call->args[PERM].given)
        return td_fail_arg(call, PERM, TD_ERR_ARG, "perm is another name for axes; give only one");
    int rank = call->in[0]->rank, axes[TD_MAX_RANK] = {0};
    td_forget_sizes(call->out);
    if (rank == TD_UNKNOWN_RANK) return TD_OK;
    TD_TRY(resolve_axes(call, rank, axes));
    for (int i = 0; i < rank; i++) call->out->shape[i] = call->in[0]->shape[axes[i]];
    return TD_OK;
}

static td_status transpose_run(td_call *call) {
    const td_tensor *x = call->in[0];
    td_tensor *out = call->out;
    int axes[TD_MAX_RANK] = {0};
    TD_TRY(resolve_axes(call, x->rank, axes));
    *out = *x;
    for (int i = 0; i < x->rank; i++) out->shape[i] = x->shape[axes[i]];
    if (!td_transpose_moves_data(x->rank, x->shape, axes)) return TD_OK;
    TD_TRY(td_call_alloc(call, out));
    return td_move_transposed(out->data, x->data, td_dtype_size(x->dtype), x->rank, x->shape, axes, call->arena,
                              call->err);
}

static td_status transpose_check_rows(td_track *track) {
    int rank = track->call->in[0]->rank, axes[TD_MAX_RANK] = {0};
    if (rank == TD_UNKNOWN_RANK) return td_track_defer(track);
    TD_TRY(resolve_axes(track->call, rank, axes));
    track->out = track->in[0];
    for (int i = 0; i < rank && track->out.kind == TD_BY_RECORD; i++)
        if (axes[i] == track->in[0].at) track->out.at = i;
    return TD_OK;
}

const td_op td_op_transpose = {
    .name = "Transpose",
    .summary = "Permutes the axes of a tensor.",
    .details = "Axis `i` of the output is axis `axes[i]` of `x`. Negative axes count from the end.",
    .reference = "ONNX `Transpose`, `numpy.transpose`. It also follows Caffe2 `Transpose`, which the tests do not run.",
    .example = "{\"args\":{\"axes\":[1,0]},\"inputs\":{\"x\":[[1,2,3],[4,5,6]]}}",
    .inputs = (const td_input_spec[]){{"x", "The tensor to permute.", TD_ANY}, {0}},
    .args =
        (const td_arg_spec[]){{"axes", "The new order; reversed if absent or empty.", TD_ARG_INTEGERS, TD_ARG_OPTIONAL},
                              {"perm", "ONNX's name for `axes`.", TD_ARG_INTEGERS, TD_ARG_OPTIONAL},
                              {0}},
    .outputs = (const td_output_spec[]){{"output", "`x`, permuted."}, {0}},
    .rows = {TD_ROWS_CHECKED, transpose_check_rows},
    .infer = transpose_infer,
    .run = transpose_run,
};

#include "core/op/join.h"
#include "core/op/sizes.h"
#include "core/op/track.h"
#include "core/tensor/move.h"

enum { AXIS };

static td_status resolve_axis(td_call *call, int rank, int *axis) {
    return td_call_axis(call, call->args[AXIS].place, call->args[AXIS].integer, rank, axis);
}

static int64_t summed_size(int64_t a, int64_t b) {
    if (a == TD_UNKNOWN_SIZE || b == TD_UNKNOWN_SIZE) return TD_UNKNOWN_SIZE;
    return a > INT64_MAX - b ? TD_UNKNOWN_SIZE : a + b;
}

/* The output starts with the sizes of x0. */
static void infer_sizes(td_call *call, int axis) {
    int64_t *sizes = call->out->shape;
    for (size_t i = 1; i < call->input_count; i++) {
        td_tensor x = td_type_of(call->in[i]);
        for (int j = 0; j < call->out->rank; j++)
            if (j == axis)
                sizes[j] = summed_size(sizes[j], x.shape[j]);
            else if (sizes[j] == TD_UNKNOWN_SIZE)
                sizes[j] = x.shape[j];
    }
}

/* The output has the rank of any input whose rank is known, and those must all agree. */
static td_status concat_infer(td_call *call) {
    td_tensor *out = call->out;
    for (size_t i = 0; i < call->input_count; i++) {
        int rank = call->in[i]->rank;
        if (rank == TD_UNKNOWN_RANK) continue;
        if (out->rank == TD_UNKNOWN_RANK) out->rank = rank;
        if (rank != out->rank)
            return td_fail_input(call, i, TD_ERR_SHAPE, "x%zu has rank %d, but an input before it has rank %d", i, rank,
                                 out->rank);
    }
    if (out->rank == TD_UNKNOWN_RANK) return TD_OK;
    int axis;
    TD_TRY(resolve_axis(call, out->rank, &axis));
    infer_sizes(call, axis);
    return TD_OK;
}

/* Makes the output a view of x0, with the sum of the inputs' extents on `axis`. */
static td_status join_shapes(td_call *call, int axis) {
    td_tensor expected = *call->in[0];
    uint64_t total = 0;
    for (size_t i = 0; i < call->input_count; i++) {
        const td_tensor *x = call->in[i];
        expected.shape[axis] = x->shape[axis];
        if (!td_same_shape(x, &expected))
            return td_fail_input(call, i, TD_ERR_SHAPE,
                                 "x%zu has shape %s but x0 has shape %s; only axis %d may differ", i,
                                 td_shape_text(x).text, td_shape_text(call->in[0]).text, axis);
        total = td_size_add(total, (uint64_t)x->shape[axis]);
    }
    *call->out = expected;
    call->out->shape[axis] = total > INT64_MAX ? INT64_MAX : (int64_t)total;
    return TD_OK;
}

TD_INLINE void spread_rows(char *dst, size_t stride, const char *src, size_t rows, size_t size) {
    for (size_t row = 0; row < rows; row++) td_copy_item(dst + row * stride, src + row * size, size);
}

/* A piece is measured in the output, since even a narrow column may be the first to touch each of its pages. */
static td_status place_columns(td_call *call, char *dst, size_t stride, const char *src, size_t rows, size_t size) {
    for (size_t done = 0, now, most = td_items_in_piece(stride); done < rows; done += now) {
        now = rows - done < most ? rows - done : most;
        if (size > td_piece_bytes) {
            TD_TRY(td_move_bytes(dst + done * stride, src + done * size, size, call->arena, call->err));
        } else {
            TD_WITH_SIZE(size, spread_rows, dst + done * stride, stride, src + done * size, now)
        }
        TD_TRY(td_call_progress(call, now * stride));
    }
    return TD_OK;
}

/* Earlier steps have made the output, and written their own columns of it. Its width came from their types. */
static td_status take_over(td_call *call, const td_tensor *join) {
    if (!td_same_shape(join, call->out))
        return td_fail(call->err, TD_ERR_INTERNAL, NULL, "the inputs' sizes are not what infer gave");
    call->out->data = join->data;
    return TD_OK;
}

static td_status concat_run_joined(td_call *call, const td_join *join) {
    td_tensor *out = call->out;
    int axis;
    TD_TRY(resolve_axis(call, call->in[0]->rank, &axis));
    TD_TRY(join_shapes(call, axis));
    if (call->input_count == 1) return TD_OK;
    bool is_open = join && join->matrix->data;
    TD_TRY(is_open ? take_over(call, join->matrix) : td_call_alloc(call, out));
    if (td_tensor_count(out) == 0) return TD_OK;

    /* Seen as a matrix with one row for each index before `axis`, the output is the inputs side by side. */
    size_t rows = td_extent(out, 0, axis);
    size_t entry_bytes = td_extent(out, axis + 1, out->rank) * td_dtype_size(out->dtype);
    size_t out_row_bytes = (size_t)out->shape[axis] * entry_bytes;
    char *first_free_column = out->data;
    for (size_t i = 0; i < call->input_count; i++) {
        size_t row_bytes = (size_t)call->in[i]->shape[axis] * entry_bytes;
        bool is_in_place = row_bytes == 0 || (is_open && join->is_marked[i]);
        if (!is_in_place)
            TD_TRY(place_columns(call, first_free_column, out_row_bytes, call->in[i]->data, rows, row_bytes));
        first_free_column += row_bytes;
    }
    return TD_OK;
}

static td_status concat_run(td_call *call) {
    return concat_run_joined(call, NULL);
}

/* A shape that is put together from the size of the batch and constants. */
static td_status track_sizes(td_track *track) {
    const td_call *call = track->call;
    int64_t first = 0;
    for (size_t i = 0; i < call->input_count; first += call->in[i++]->shape[0]) {
        if (td_is_type(call->in[i])) return td_track_defer(track);
        if (track->in[i].kind == TD_SAME_FOR_ALL) continue;
        if (track->out.kind != TD_SAME_FOR_ALL || first > INT16_MAX) return td_track_need_same(track, i);
        track->out = track->in[i];
        track->out.at += (int)first;
    }
    return TD_OK;
}

/* Along the records, each input is another round of them. */
static td_status track_rounds(td_track *track) {
    for (size_t i = 1; i < track->call->input_count; i++) {
        td_shares shares = track->in[i].shares;
        int64_t rounds = shares.rounds;
        shares.rounds = track->out.shares.rounds;
        if (track->in[i].at != track->out.at || !td_same_shares(track, shares, track->out.shares) ||
            __builtin_add_overflow(shares.rounds, rounds, &track->out.shares.rounds))
            return td_track_refuse_across(track, i, "give another axis");
    }
    return TD_OK;
}

static td_status concat_check_rows(td_track *track) {
    const td_call *call = track->call;
    bool has_records = false;
    for (size_t i = 0; i < call->input_count; i++) has_records |= track->in[i].kind == TD_BY_RECORD;
    if (!has_records) return track_sizes(track);
    for (size_t i = 0; i < call->input_count; i++) TD_TRY(td_track_need_records(track, i));
    int64_t axis = call->args[AXIS].integer;
    if (axis < 0 && call->out->rank == TD_UNKNOWN_RANK) return td_track_defer(track);
    if (axis < 0) axis += call->out->rank;
    track->out = track->in[0];
    if (axis == track->out.at) return track_rounds(track);
    for (size_t i = 1; i < call->input_count; i++) TD_TRY(td_track_carry(track, i, track->in[i].at));
    return TD_OK;
}

const td_op td_op_concat = {
    .name = "Concat",
    .summary = "Joins tensors of one dtype along an axis that they have.",
    .details = "The inputs must be dense, and alike on every other axis.",
    .reference = "ONNX `Concat`, `numpy.concatenate`.",
    .example = "{\"args\":{\"axis\":1},\"inputs\":{\"x0\":[[1,2],[3,4]],\"x1\":[[5],[6]]}}",
    .inputs = (const td_input_spec[]){{"x0", "The tensors to join.", TD_ANY, TD_IN_VARIADIC | TD_IN_SHARED}, {0}},
    .args =
        (const td_arg_spec[]){
            {"axis", "The axis to join along; negative counts from the end.", TD_ARG_INTEGER, TD_ARG_REQUIRED}, {0}},
    .outputs = (const td_output_spec[]){{"output", "The rank of the inputs."}, {0}},
    .rows = {TD_ROWS_CHECKED, concat_check_rows},
    .infer = concat_infer,
    .run = concat_run,
    .run_joined = concat_run_joined,
};

#include "core/op/sizes.h"
#include "core/tensor/move.h"

enum { AXIS };

static td_status resolve_axis(td_call *call, int rank, int *axis) {
    return td_call_axis(call, call->args[AXIS].place, call->args[AXIS].integer, rank, axis);
}

static int64_t summed_size(int64_t a, int64_t b) {
    if (a == TD_UNKNOWN_SIZE || b == TD_UNKNOWN_SIZE) return TD_UNKNOWN_SIZE;
    if (a == 0 || b == 0) return a + b;
    if (!td_size_is_fixed(a) || !td_size_is_fixed(b)) return TD_NOT_RECORDS;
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
    if (out->rank == TD_UNKNOWN_RANK) {
        if (call->args[AXIS].integer <= 0) td_forget_sizes(out);
        return TD_OK;
    }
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

/* Earlier steps may have made the output, and written their own columns of it. Its width came from their types. */
static td_status find_room(td_call *call) {
    if (!call->join || !call->join->data) return td_call_alloc(call, call->out);
    if (!td_same_shape(call->join, call->out))
        return td_fail(call->err, TD_ERR_INTERNAL, NULL, "the inputs' sizes are not what infer gave");
    call->out->data = call->join->data;
    return TD_OK;
}

static td_status concat_run(td_call *call) {
    td_tensor *out = call->out;
    int axis;
    TD_TRY(resolve_axis(call, call->in[0]->rank, &axis));
    TD_TRY(join_shapes(call, axis));
    if (call->input_count == 1) return TD_OK;
    TD_TRY(find_room(call));
    if (td_tensor_count(out) == 0) return TD_OK;

    /* Seen as a matrix with one row for each index before `axis`, the output is the inputs side by side. */
    size_t rows = td_extent(out, 0, axis);
    size_t entry_bytes = td_extent(out, axis + 1, out->rank) * td_dtype_size(out->dtype);
    size_t out_row_bytes = (size_t)out->shape[axis] * entry_bytes;
    char *first_free_column = out->data;
    for (size_t i = 0; i < call->input_count; i++) {
        size_t row_bytes = (size_t)call->in[i]->shape[axis] * entry_bytes;
        bool is_in_place = row_bytes == 0 || call->in[i]->data == first_free_column;
        if (!is_in_place)
            TD_TRY(place_columns(call, first_free_column, out_row_bytes, call->in[i]->data, rows, row_bytes));
        first_free_column += row_bytes;
    }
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
    .infer = concat_infer,
    .run = concat_run,
};

#include "core/op/sizes.h"
#include "core/op/track.h"
#include "core/tensor/move.h"

enum { X, REPEATS };

/* A view has two axes for each that it repeats, one for those before them, and one for those after. */
enum { AXES_IN_PASS = (TD_MAX_RANK - 2) / 2 };

static td_status read_repeats(td_call *call, td_axis_list *repeats) {
    int rank = call->in[X]->rank;
    TD_TRY(td_call_axis_list(call, REPEATS, repeats));
    for (int i = 0; i < repeats->count; i++)
        if (repeats->at[i] < 0)
            return td_fail_element(call, REPEATS, (size_t)i, "is negative; 1 keeps an axis as it is");
    if (rank == TD_UNKNOWN_RANK || repeats->count == TD_UNKNOWN_RANK || repeats->count == rank) return TD_OK;
    return td_fail_input(call, REPEATS, TD_ERR_SHAPE,
                         "repeats must have an entry for each of the %d axes of x, but has %d", rank, repeats->count);
}

/* INT64_MAX, which no check of a size passes, if the product overflows. */
static int64_t tiled_size(int64_t size, int64_t times) {
    int64_t product;
    return __builtin_mul_overflow(size, times, &product) ? INT64_MAX : product;
}

static td_status tile_infer(td_call *call) {
    td_tensor *out = call->out;
    td_axis_list repeats;
    TD_TRY(read_repeats(call, &repeats));
    if (repeats.count == TD_UNKNOWN_RANK) td_forget_sizes(out);
    for (int axis = 0; axis < out->rank && axis < repeats.count; axis++) {
        if (repeats.at[axis] == 1) continue;
        int64_t size = td_size_is_fixed(out->shape[axis]) ? tiled_size(out->shape[axis], repeats.at[axis]) : INT64_MAX;
        out->shape[axis] = size == INT64_MAX ? TD_UNKNOWN_SIZE : size;
    }
    return TD_OK;
}

/* Replaces `x`, which is not empty, with a copy that is repeated along the axes [first, end). */
static td_status repeat_axes(td_call *call, td_tensor *x, const td_axis_list *repeats, int first, int end) {
    td_tensor source = *x;
    size_t width = td_dtype_size(x->dtype);
    td_strided view = {1, {(int64_t)td_extent(x, 0, first)}, {(int64_t)(td_extent(x, first, x->rank) * width)}};
    for (int axis = first; axis < end; axis++) {
        view.shape[view.rank++] = repeats->at[axis];
        view.shape[view.rank] = source.shape[axis];
        view.strides[view.rank++] = (int64_t)(td_extent(&source, axis + 1, source.rank) * width);
        x->shape[axis] *= repeats->at[axis];
    }
    if (td_same_shape(x, &source)) return TD_OK;
    view.shape[view.rank] = (int64_t)td_extent(x, end, x->rank);
    view.strides[view.rank++] = (int64_t)width;
    TD_TRY(td_call_alloc(call, x));
    return td_move_strided(x->data, source.data, width, &view, call->arena, call->err);
}

static td_status tile_run(td_call *call) {
    td_tensor *out = call->out, tiled = *call->in[X];
    td_axis_list repeats;
    TD_TRY(read_repeats(call, &repeats));
    for (int axis = 0; axis < tiled.rank; axis++) tiled.shape[axis] = tiled_size(tiled.shape[axis], repeats.at[axis]);
    TD_TRY(td_tensor_check_size(&tiled, call->arena, call->err));
    bool is_empty = td_tensor_count(&tiled) == 0;
    *out = is_empty ? tiled : *call->in[X];
    for (int end = out->rank; end > 0 && !is_empty; end -= AXES_IN_PASS)
        TD_TRY(repeat_axes(call, out, &repeats, end > AXES_IN_PASS ? end - AXES_IN_PASS : 0, end));
    return TD_OK;
}

static td_status tile_check_rows(td_track *track) {
    TD_TRY(td_track_need_same(track, REPEATS));
    td_axis_list repeats, repeated = {0};
    TD_TRY(read_repeats(track->call, &repeats));
    if (repeats.count == TD_UNKNOWN_RANK) repeated.count = TD_UNKNOWN_RANK;
    for (int axis = 0; axis < repeats.count; axis++)
        if (repeats.at[axis] != 1) repeated.at[repeated.count++] = axis;
    return td_track_along(track, &repeated, false, "give repeats a 1 for that axis");
}

const td_op td_op_tile = {
    .name = "Tile",
    .summary = "Repeats a whole tensor along each axis.",
    .details = "An axis of size n that is repeated r times has size n * r. A 0 leaves it empty.",
    .reference = "ONNX `Tile`; `numpy.tile`, which also takes more or fewer `repeats` than axes.",
    .example = "{\"inputs\":{\"x\":[[1,2],[3,4]],\"repeats\":[1,2]}}",
    .inputs =
        (const td_input_spec[]){{"x", "What to repeat.", TD_ANY},
                                {"repeats", "How many times, for each axis.", TD_INTEGERS, TD_IN_LIST, TD_RANK(1)},
                                {0}},
    .outputs = (const td_output_spec[]){{"output", "In the rank and dtype of `x`."}, {0}},
    .rows = {TD_ROWS_CHECKED, tile_check_rows},
    .infer = tile_infer,
    .run = tile_run,
};

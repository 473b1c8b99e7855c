/* ReduceSum, ReduceProd, ReduceMean, ReduceMin and ReduceMax, which differ only in their reducer. */
#include "core/op/axis_set.h"
#include "core/op/reduction.h"
#include "core/op/sizes.h"
#include "core/op/track.h"
#include "core/op/vector_rows.h"
#include "core/tensor/move.h"

#include <math.h>

enum { X, AXES };
enum { KEEPDIMS, NOOP_WITH_EMPTY_AXES };

static bool names_no_axes(const td_call *call) {
    const td_tensor *axes = call->in[AXES];
    return !axes || (!td_is_type(axes) && axes->shape[0] == 0);
}

static bool does_nothing(const td_call *call) {
    return names_no_axes(call) && call->args[NOOP_WITH_EMPTY_AXES].integer;
}

static td_status read_axes(td_call *call, td_axis_list *axes) {
    *axes = (td_axis_list){0};
    if (call->in[AXES]) TD_TRY(td_call_axis_list(call, AXES, axes));
    return td_call_check_dense_axes(call, axes, "SequencePool");
}

static td_status find_reduced_axes(td_call *call, td_axis_set *reduced) {
    if (!names_no_axes(call)) return td_call_axis_set(call, AXES, call->in[X]->rank, reduced);
    for (int axis = 0; axis < TD_MAX_RANK; axis++) reduced->has[axis] = true;
    return TD_OK;
}

/* The output starts with the shape of `x`. */
static void reduce_shape(td_call *call, const td_axis_set *reduced) {
    for (int axis = call->out->rank - 1; axis >= 0; axis--) {
        if (!reduced->has[axis]) continue;
        call->out->shape[axis] = 1;
        if (!call->args[KEEPDIMS].integer) td_remove_axis(call->out, axis);
    }
}

static td_status reduce_infer(td_call *call) {
    if (does_nothing(call)) return TD_OK;
    const td_tensor *x = call->in[X];
    bool keeps = call->args[KEEPDIMS].integer;
    td_axis_list axes;
    TD_TRY(read_axes(call, &axes));
    if (x->rank != TD_UNKNOWN_RANK && axes.count != TD_UNKNOWN_RANK) {
        td_axis_set reduced;
        TD_TRY(find_reduced_axes(call, &reduced));
        reduce_shape(call, &reduced);
    } else if (axes.count == 0) {
        *call->out = td_type(x->dtype, keeps ? TD_UNKNOWN_RANK : 0, false);
    } else {
        *call->out = td_type(x->dtype, keeps ? x->rank : TD_UNKNOWN_RANK, false);
        td_keep_lengths(call->out, x);
    }
    return TD_OK;
}

/* Writes what no elements reduce to: 0, 1, NaN, or what any value would replace. Elements are little-endian. */
static void write_empty_result(td_reducer reducer, td_dtype dtype, void *element) {
    size_t size = td_dtype_size(dtype);
    memset(element, 0, size);
    if (reducer == TD_REDUCE_SUM) return;
    if (td_dtype_in(dtype, TD_FLOATS)) {
        float extreme = reducer == TD_REDUCE_MAX ? -INFINITY : INFINITY;
        float single = reducer == TD_REDUCE_MEAN ? NAN : extreme;
        if (reducer == TD_REDUCE_PROD) single = 1;
        if (dtype == TD_FLOAT16) memcpy(element, &(uint16_t){td_half_from_float(single)}, size);
        if (dtype == TD_FLOAT32) memcpy(element, &single, size);
        if (dtype == TD_FLOAT64) memcpy(element, &(double){single}, size);
        return;
    }
    uint64_t bits = reducer == TD_REDUCE_MAX ? 0 : UINT64_MAX;
    if (td_dtype_in(dtype, TD_SIGNED)) bits ^= 1ULL << (8 * size - 1);
    if (dtype == TD_BOOL) bits &= 1;
    if (reducer == TD_REDUCE_PROD) bits = 1;
    memcpy(element, &bits, size);
}

/* Sees `x` as [segments, length, width], with every reduced axis in the middle and in its order. That takes a copy
 * only when a kept axis lies between two reduced ones. */
static td_status gather_reduced_axes(td_call *call, const td_axis_set *reduced, td_tensor *x, td_reduction *reduction) {
    int end = x->rank; /* of the reduced axes */
    while (end > 0 && !reduced->has[end - 1]) end--;
    int order[TD_MAX_RANK] = {0}, placed = 0;
    reduction->segments = reduction->length = 1;
    reduction->width = td_extent(x, end, x->rank);
    for (int axis = 0; axis < end; axis++) {
        if (reduced->has[axis]) continue;
        order[placed++] = axis;
        reduction->segments *= (size_t)x->shape[axis];
    }
    for (int axis = 0; axis < x->rank; axis++) {
        if (reduced->has[axis] || axis >= end) order[placed++] = axis;
        if (reduced->has[axis]) reduction->length *= (size_t)x->shape[axis];
    }
    if (!td_transpose_moves_data(x->rank, x->shape, order)) return TD_OK;
    const void *scattered = x->data;
    TD_TRY(td_call_alloc(call, x));
    return td_move_transposed(x->data, scattered, td_dtype_size(x->dtype), x->rank, x->shape, order, call->arena,
                              call->err);
}

static td_status reduce_run(td_call *call, td_reducer reducer) {
    td_tensor x = *call->in[X], *out = call->out;
    *out = x;
    if (does_nothing(call)) return TD_OK;
    if (x.ragged) TD_TRY(read_axes(call, &(td_axis_list){0}));
    td_axis_set reduced;
    TD_TRY(find_reduced_axes(call, &reduced));
    reduce_shape(call, &reduced);
    TD_TRY(td_call_alloc(call, out));
    if (td_tensor_count(&x) == 0) {
        uint64_t empty;
        write_empty_result(reducer, x.dtype, &empty);
        return td_move_fill(out->data, &empty, td_dtype_size(x.dtype), td_tensor_count(out), call->arena, call->err);
    }
    td_reduction reduction = {.reducer = reducer};
    TD_TRY(gather_reduced_axes(call, &reduced, &x, &reduction));
    return td_call_reduce(call, out, &x, reduction);
}

static td_status reduce_check_rows(td_track *track) {
    td_call *call = track->call;
    if (does_nothing(call)) return td_track_first(track);
    TD_TRY(td_track_need_same(track, AXES));
    td_axis_list axes = {1, {track->in[X].at}}; /* no axes stand for all, and so for that one */
    if (!names_no_axes(call)) TD_TRY(td_call_axis_list(call, AXES, &axes));
    return td_track_along(track, &axes, !call->args[KEEPDIMS].integer, "give axes that leave that one out");
}

static const td_arg_spec args[] = {{"keepdims", "Keep each reduced axis, with size 1.", TD_ARG_FLAG, .fallback = 1},
                                   {"noop_with_empty_axes", "With no `axes`, give `x` as it is.", TD_ARG_FLAG},
                                   {0}};

#define DEFINE_REDUCTION(id, reducer, dtypes, ...)                                                                     \
    static td_status id##_run(td_call *call) {                                                                         \
        return reduce_run(call, reducer);                                                                              \
    }                                                                                                                  \
    const td_op td_op_##id = {                                                                                         \
        __VA_ARGS__,                                                                                                   \
        .example = "{\"args\":{\"keepdims\":false},\"inputs\":{\"x\":[[1.0,2.0,6.0],[4.0,0.5,3.0]],\"axes\":[1]}}",    \
        .inputs = (const td_input_spec[]){{"x", "The values. " TD_VECTOR_ROWS_DETAILS, dtypes, TD_IN_RAGGED},          \
                                          {"axes", "The axes to reduce; all, if absent or empty.", TD_INTEGERS,        \
                                           TD_IN_LIST | TD_IN_OPTIONAL, TD_RANK(1)},                                   \
                                          {0}},                                                                        \
        .args = args,                                                                                                  \
        .outputs = (const td_output_spec[]){{"output", "In the dtype of `x`."}, {0}},                                  \
        .rows = {TD_ROWS_CHECKED, reduce_check_rows},                                                                  \
        .infer = reduce_infer,                                                                                         \
        .run = id##_run,                                                                                               \
    };

DEFINE_REDUCTION(
    reduce_sum, TD_REDUCE_SUM, TD_NUMBERS, .name = "ReduceSum", .arithmetic = TD_WRAPS_IF_LARGE,
    .summary = "Sums along axes.",
    .details = "Each sum runs left to right, in row-major order, in the dtype of `x`. Integers wrap; float16 runs in "
               "float32 and is rounded once. No elements give 0.",
    .reference =
        "The last of `numpy.cumsum` from 0, bit for bit. ONNX `ReduceSum` and `numpy.sum` add floats in other orders, "
        "so they agree only within rounding, which grows with the length: Cast a long float32 axis to float64.")

DEFINE_REDUCTION(
    reduce_prod, TD_REDUCE_PROD, TD_NUMBERS, .name = "ReduceProd", .arithmetic = TD_WRAPS_OR_TRUNCATES,
    .summary = "Multiplies along axes.",
    .details =
        "Each product runs left to right, in row-major order, in the dtype of `x`. Integers wrap; float16 runs in "
        "float32 and is rounded once. No elements give 1.",
    .reference = "The last of `numpy.cumprod`, bit for bit. ONNX `ReduceProd`, within rounding.")

DEFINE_REDUCTION(
    reduce_mean, TD_REDUCE_MEAN, TD_FLOATS, .name = "ReduceMean", .summary = "Averages along axes.",
    .details = "The sum, as ReduceSum makes it, over the count; float16 is rounded once, after the division. No "
               "elements give NaN. Cast integers first, so that no mean is truncated.",
    .reference = "ONNX `ReduceMean` and `numpy.mean` on floats, within the rounding of a sum in another order.")

DEFINE_REDUCTION(
    reduce_min, TD_REDUCE_MIN, TD_NUMBERS_AND_BOOLS, .name = "ReduceMin",
    .summary = "Takes the least element along axes.",
    .details =
        "NaN propagates; of 0 and -0, the first is taken. No elements give infinity, the largest integer, or true.",
    .reference = "ONNX `ReduceMin`, `numpy.min`.")

DEFINE_REDUCTION(reduce_max, TD_REDUCE_MAX, TD_NUMBERS_AND_BOOLS, .name = "ReduceMax",
                 .summary = "Takes the greatest element along axes.",
                 .details = "NaN propagates; of 0 and -0, the first is taken. No elements give minus infinity, the "
                            "least integer, or false.",
                 .reference = "ONNX `ReduceMax`, `numpy.max`.")

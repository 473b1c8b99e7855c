#include "core/op/convert.h"
#include "core/op/sizes.h"
#include "core/op/track.h"
#include "core/tensor/strided.h"

#include <inttypes.h>

enum { X, INDICES };
enum { AXIS };
enum { PICK_NS = 2 };

/* Sets *axis, unless both ranks are unknown. */
static td_status resolve_axis(td_call *call, int *axis) {
    int rank = call->in[X]->rank, indices_rank = call->in[INDICES]->rank;
    if (rank == TD_UNKNOWN_RANK) rank = indices_rank;
    if (rank == TD_UNKNOWN_RANK) return TD_OK;
    if (indices_rank != TD_UNKNOWN_RANK && indices_rank != rank)
        return td_fail_input(call, INDICES, TD_ERR_SHAPE,
                             "indices must have the rank of x, %d, but has rank %d; Gather picks whole entries", rank,
                             indices_rank);
    return td_call_axis(call, call->args[AXIS].place, call->args[AXIS].integer, rank, axis);
}

static td_status gather_elements_infer(td_call *call) {
    TD_TRY(resolve_axis(call, &(int){0}));
    *call->out = td_type_of(call->in[INDICES]);
    call->out->dtype = call->in[X]->dtype;
    return TD_OK;
}

/* How to find an element of x. Strides are in elements. */
typedef struct {
    uint64_t extent, stride; /* of the indexed axis */
    uint64_t negatives;      /* added to a negative index: the extent, or 0 for a uint64, which only looks negative */
} picking;

/* Picks for the indices `part` of one row. Leaves *end alone, unless an index is out of range: it is then that one.
 * `is_last` is a constant, and tells whether the indexed axis is the last. */
TD_INLINE void pick(char *restrict dst, const char *restrict src, const int64_t *indices, td_tile part, picking p,
                    size_t *end, bool is_last, size_t size) {
#pragma GCC unroll 4
    for (size_t i = part.first; i < part.end; i++) {
        uint64_t entry = (uint64_t)indices[i];
        if (__builtin_expect(entry >= p.extent, 0)) {
            entry += p.negatives;
            if (entry >= p.extent) {
                *end = i;
                return;
            }
        }
        memcpy(dst + i * size, src + (is_last ? entry : entry * p.stride + i) * size, size);
    }
}

/* Takes the rows of `indices`, along its last axis, in turn. It is not empty. */
static td_status pick_all(td_call *call, const td_tensor *indices, int axis) {
    const td_tensor *x = call->in[X];
    int last = x->rank - 1;
    size_t size = td_dtype_size(x->dtype), length = (size_t)indices->shape[last], count = td_tensor_count(indices);
    picking p = {.extent = (uint64_t)x->shape[axis],
                 .stride = td_extent(x, axis + 1, x->rank),
                 .negatives = call->in[INDICES]->dtype == TD_UINT64 ? 0 : (uint64_t)x->shape[axis]};
    size_t strides[TD_MAX_RANK] = {0}, position[TD_MAX_RANK] = {0}, start = 0; /* of the row's elements in x */
    for (int i = 0; i < last; i++) strides[i] = i == axis ? 0 : td_extent(x, i + 1, x->rank) * size;

    for (size_t first = 0; first < count; first += length) {
        char *dst = (char *)call->out->data + first * size;
        const char *src = (const char *)x->data + start;
        const int64_t *row = (const int64_t *)indices->data + first;
        TD_FOR_TILES(tile, length, call) {
            size_t end = tile.end;
            if (axis == last) {
                TD_WITH_SIZE(size, pick, dst, src, row, tile, p, &end, true)
            } else {
                TD_WITH_SIZE(size, pick, dst, src, row, tile, p, &end, false)
            }
            if (end < tile.end)
                return td_fail_element(call, INDICES, first + end, "is out of range: axis %d of x has extent %" PRId64,
                                       axis, x->shape[axis]);
        }
        TD_TRY(td_call_progress(call, length * PICK_NS));
        for (int i = last - 1; i >= 0; i--) {
            start += strides[i];
            if (++position[i] < (size_t)indices->shape[i]) break;
            start -= strides[i] * position[i];
            position[i] = 0;
        }
    }
    return TD_OK;
}

static td_status gather_elements_run(td_call *call) {
    const td_tensor *x = call->in[X];
    td_tensor indices;
    int axis = 0;
    TD_TRY(resolve_axis(call, &axis));
    TD_TRY(td_call_convert(call, INDICES, TD_INT64, &indices));
    for (int i = 0; i < x->rank; i++)
        if (i != axis && indices.shape[i] > x->shape[i])
            return td_fail_input(
                call, INDICES, TD_ERR_SHAPE,
                "indices has shape %s and x has shape %s, but indices may be larger only along axis %d",
                td_shape_text(&indices).text, td_shape_text(x).text, axis);
    TD_TRY(td_call_alloc_like(call, &indices));
    size_t count = td_tensor_count(&indices);
    TD_TRY(td_call_charge(call, count, PICK_NS));
    return count == 0 ? TD_OK : pick_all(call, &indices, axis);
}

/* Along any axis but the indexed one, an index reads x at its own position. */
static td_status gather_elements_check_rows(td_track *track) {
    int axis = -1;
    TD_TRY(resolve_axis(track->call, &axis));
    if (axis < 0) return td_track_defer(track);
    if (track->in[X].kind == TD_BY_RECORD && track->in[X].at == axis)
        return td_track_refuse_across(track, X, "give another axis, or make x a constant");
    TD_TRY(td_track_carry(track, INDICES, track->in[INDICES].at));
    if (track->in[X].kind == TD_SAME_FOR_ALL && track->out.at == axis) return TD_OK;
    return td_track_carry(track, X, track->in[X].at);
}

const td_op td_op_gather_elements = {
    .name = "GatherElements",
    .summary = "Picks one element for each index, along an axis.",
    .details =
        "With axis 1, `output[i][j]` is `x[i][indices[i][j]]`, so it applies TopK's `indices` to another tensor. "
        "A negative index counts from the end, and one out of range is an error.",
    .reference =
        "ONNX `GatherElements`; `numpy.take_along_axis`, which broadcasts the other axes where this takes their "
        "first entries.",
    .example = "{\"args\":{\"axis\":1},\"inputs\":{\"x\":[[10,20,30],[40,50,60]],\"indices\":[[2,0],[-1,1]]}}",
    .inputs = (const td_input_spec[]){{"x", "What to pick from.", TD_ANY, TD_IN_TABLE, TD_RANKS_FROM(1)},
                                      {"indices", "In the rank of `x`, and no larger along any other axis.",
                                       TD_INTEGERS, 0, TD_RANKS_FROM(1)},
                                      {0}},
    .args = (const td_arg_spec[]){{"axis", "The axis to index; negative counts from the end.", TD_ARG_INTEGER}, {0}},
    .outputs = (const td_output_spec[]){{"output", "In the shape of `indices` and the dtype of `x`."}, {0}},
    .rows = {TD_ROWS_CHECKED, gather_elements_check_rows},
    .infer = gather_elements_infer,
    .run = gather_elements_run,
};

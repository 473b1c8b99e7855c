#include "core/op/broadcast.h"

#include "core/tensor/ragged.h"
#include "core/tensor/strided.h"

/* An operand that repeats is written out a tile at a time, so kernels see long contiguous runs however narrow the
 * rows are. A scalar or a row gives the same tile every time, and is written once. */
enum { TILE = 512 };

typedef struct {
    const char *data, *tiled_from;
    size_t width;
    td_strided view;
    _Alignas(16) char tile[TILE * sizeof(td_string)];
} operand_walk;

static size_t first_ragged(const td_call *call) {
    size_t i = 0;
    while (i < call->input_count && !(call->in[i] && call->in[i]->ragged)) i++;
    return i;
}

static td_status check_rank_beside(td_call *call, size_t input, size_t leader) {
    const td_tensor *x = call->in[input];
    int rank = call->in[leader]->rank;
    if (rank == TD_UNKNOWN_RANK || x->rank == TD_UNKNOWN_RANK || (x->ragged ? x->rank == rank : x->rank <= rank + 1))
        return TD_OK;
    return td_fail_input(
        call, input, TD_ERR_SHAPE, "%s has rank %d and ragged %s has rank %d, so their sequences do not line up",
        td_op_input_name(call->op, input).text, x->rank + x->ragged, td_op_input_name(call->op, leader).text, rank + 1);
}

td_status td_broadcast_infer(td_call *call) {
    td_tensor *out = call->out;
    size_t leader = first_ragged(call);
    out->ragged = leader < call->input_count;
    out->rank = out->ragged ? call->in[leader]->rank : 0;
    for (size_t i = 0; i < call->input_count; i++) {
        const td_tensor *x = call->in[i];
        if (!x) continue;
        if (out->ragged) {
            TD_TRY(check_rank_beside(call, i, leader));
            if (x->ragged && out->rank == TD_UNKNOWN_RANK) out->rank = x->rank;
        } else if (out->rank != TD_UNKNOWN_RANK && (x->rank == TD_UNKNOWN_RANK || x->rank > out->rank)) {
            out->rank = x->rank;
        }
    }
    return TD_OK;
}

/* The extent of `x` on an axis of a result of `rank`, with which it shares its last axis. */
static int64_t aligned_extent(const td_tensor *x, int axis, int rank) {
    axis -= rank - x->rank;
    return axis < 0 ? 1 : x->shape[axis];
}

bool td_broadcast_join(td_tensor *result, const td_tensor *operand) {
    td_tensor before = *result;
    if (operand->rank > result->rank) result->rank = operand->rank;
    for (int axis = 0; axis < result->rank; axis++) {
        int64_t a = aligned_extent(&before, axis, result->rank), b = aligned_extent(operand, axis, result->rank);
        if (a != b && a != 1 && b != 1) return false;
        result->shape[axis] = a == 1 ? b : a;
    }
    return true;
}

static bool has_lengths_of(const td_tensor *x, const td_tensor *sequences) {
    if (x->ragged) return td_same_lengths(x, sequences);
    if (x->rank == 1 && sequences->rank == 1) return x->shape[0] == 0 && sequences->batch == 0; /* an empty list */
    if (x->rank != sequences->rank + 1 || x->shape[0] != sequences->batch) return false;
    for (int64_t i = 0; i < sequences->batch; i++)
        if (td_sequence_length(sequences, i) != x->shape[1]) return false;
    return true;
}

static bool spans_trailing_axes_only(const td_tensor *x, const td_tensor *sequences) {
    int rank = sequences->rank + 1;
    return !x->ragged && aligned_extent(x, 0, rank) == 1 && aligned_extent(x, 1, rank) == 1;
}

/* `x` as it meets the concatenated rows of a ragged `result`: a dense [B,L,...] is [B*L,...]. */
static td_tensor as_rows(const td_tensor *x, const td_tensor *result) {
    td_tensor rows = *x;
    if (!result->ragged || x->rank <= result->rank) return rows;
    rows.rank--;
    memcpy(rows.shape, x->shape + 1, (size_t)rows.rank * sizeof *rows.shape);
    rows.shape[0] *= x->shape[0];
    return rows;
}

static td_status check_beside(td_call *call, size_t input, size_t leader) {
    const td_tensor *x = call->in[input], *sequences = call->in[leader];
    TD_TRY(check_rank_beside(call, input, leader));
    if (spans_trailing_axes_only(x, sequences) || has_lengths_of(x, sequences)) return TD_OK;
    return td_fail_input(call, input, TD_ERR_SHAPE,
                         "%s has shape %s, but beside ragged %s of shape %s it must have the same lengths, or "
                         "broadcast over the trailing dimensions; SequenceExpandAs repeats a value for each sequence",
                         td_op_input_name(call->op, input).text, td_shape_text(x).text,
                         td_op_input_name(call->op, leader).text, td_shape_text(sequences).text);
}

td_status td_broadcast_shape(td_call *call) {
    td_tensor *out = call->out;
    size_t leader = first_ragged(call);
    td_dtype dtype = out->dtype;
    *out = *call->in[leader < call->input_count ? leader : 0];
    out->dtype = dtype;
    for (size_t i = 0; i < call->input_count; i++) {
        if (!call->in[i]) continue;
        if (out->ragged) TD_TRY(check_beside(call, i, leader));
        td_tensor before = *out, rows = as_rows(call->in[i], out);
        if (!td_broadcast_join(out, &rows))
            return td_fail_input(call, i, TD_ERR_SHAPE, "%s has shape %s, which does not broadcast with %s",
                                 td_op_input_name(call->op, i).text, td_shape_text(call->in[i]).text,
                                 td_shape_text(&before).text);
    }
    return td_tensor_check_size(out, call->arena, call->err);
}

static td_strided view_over(const td_tensor *result, const td_tensor *operand) {
    td_tensor rows = as_rows(operand, result);
    td_strided view = {.rank = result->rank};
    int64_t stride = (int64_t)td_dtype_size(operand->dtype);
    for (int axis = view.rank - 1; axis >= 0; axis--) {
        int64_t extent = aligned_extent(&rows, axis, view.rank);
        view.shape[axis] = result->shape[axis];
        view.strides[axis] = extent == 1 ? 0 : stride;
        stride *= extent;
    }
    return view;
}

void td_broadcast_copy(const td_tensor *result, const td_tensor *operand) {
    td_strided view = view_over(result, operand);
    td_copy_strided(result->data, operand->data, td_dtype_size(operand->dtype), &view);
}

/* Drops axes of extent 1, and joins neighbours that every operand walks as one. At least one axis is left. */
static void merge_axes(operand_walk *walks, size_t count) {
    int rank = 0;
    for (int axis = 0; axis < walks->view.rank; axis++) {
        int64_t extent = walks->view.shape[axis];
        if (extent == 1) continue;
        bool joins = rank > 0;
        for (size_t i = 0; joins && i < count; i++)
            joins = walks[i].view.strides[rank - 1] == walks[i].view.strides[axis] * extent;
        rank += !joins;
        for (size_t i = 0; i < count; i++) {
            td_strided *view = &walks[i].view;
            view->shape[rank - 1] = joins ? view->shape[rank - 1] * extent : extent;
            view->strides[rank - 1] = view->strides[axis];
        }
    }
    for (size_t i = 0; i < count; i++) {
        walks[i].view.rank = rank;
        if (rank == 0) walks[i].view = (td_strided){1, {1}, {0}};
    }
}

/* Where an operand keeps its element for a position in the result, in bytes. */
static size_t offset_at(const td_strided *view, size_t position) {
    size_t offset = 0;
    for (int axis = view->rank - 1; position && axis >= 0; axis--) {
        offset += position % (size_t)view->shape[axis] * (size_t)view->strides[axis];
        position /= (size_t)view->shape[axis];
    }
    return offset;
}

/* The elements for `steps` steps along `axis` from `position`, side by side. */
static const void *fetch(operand_walk *walk, size_t position, int axis, size_t steps) {
    if (!walk->data) return NULL;
    const char *from = walk->data + offset_at(&walk->view, position);
    /* Only the last tile along the axis is shorter, and none starts where another one does unless it repeats it. */
    if (from == walk->tiled_from) return walk->tile;
    bool repeats = false;
    for (int i = axis; i < walk->view.rank; i++) repeats |= walk->view.strides[i] == 0;
    if (!repeats) return from;
    td_strided part = walk->view;
    for (int i = 0; i < axis; i++) part.shape[i] = 1;
    part.shape[axis] = (int64_t)steps;
    td_copy_strided(walk->tile, from, walk->width, &part);
    walk->tiled_from = from;
    return walk->tile;
}

static td_status refuse_at(td_call *call, const operand_walk *walks, size_t position, td_refusal *refuse) {
    size_t elements[TD_MAX_OPERANDS];
    for (size_t i = 0; i < TD_MAX_OPERANDS; i++) elements[i] = offset_at(&walks[i].view, position) / walks[i].width;
    return refuse(call, elements);
}

td_status td_broadcast_run(td_call *call, td_elementwise *kernel, td_refusal *refuse) {
    td_tensor *out = call->out;
    TD_TRY(td_broadcast_shape(call));
    TD_TRY(td_call_alloc(call, out));
    size_t total = td_tensor_count(out);
    if (total == 0) return TD_OK;

    static const td_tensor omitted = {0};
    operand_walk walks[TD_MAX_OPERANDS];
    for (size_t i = 0; i < TD_MAX_OPERANDS; i++) {
        const td_tensor *x = i < call->input_count && call->in[i] ? call->in[i] : &omitted;
        walks[i].data = x->data;
        walks[i].tiled_from = NULL;
        walks[i].width = td_dtype_size(x->dtype);
        walks[i].view = view_over(out, x);
    }
    merge_axes(walks, TD_MAX_OPERANDS);

    /* A tile is some steps along `axis`, each of all the `inner` elements of the later axes. */
    const int64_t *shape = walks->view.shape;
    int axis = walks->view.rank - 1;
    size_t inner = 1;
    while (axis > 0 && inner * (size_t)shape[axis] <= TILE) inner *= (size_t)shape[axis--];
    size_t extent = (size_t)shape[axis], most = TILE / inner;
    for (size_t position = 0, step = 0; position < total;) {
        size_t steps = extent - step < most ? extent - step : most, count = steps * inner;
        size_t done =
            kernel((char *)out->data + position * td_dtype_size(out->dtype), fetch(&walks[0], position, axis, steps),
                   fetch(&walks[1], position, axis, steps), fetch(&walks[2], position, axis, steps), count);
        if (done < count) return refuse_at(call, walks, position + done, refuse);
        position += count;
        step = step + steps == extent ? 0 : step + steps;
    }
    return TD_OK;
}

/* A loop runs on a tile of the result at a time. An operand that repeats is first written out to the size of a tile,
 * so loops see long contiguous spans however narrow the rows are. A scalar or a row gives the same tile every time, and
 * is written once. */
#include "core/op/elementwise.h"

enum { TILE_BYTES = 8 << 10 }; /* of the widest dtype, so that all the tiles stay in the first-level cache */

typedef struct {
    const char *data;
    size_t width;
    td_strided view;        /* in the shape of the result */
    const char *tiled_from; /* where the elements in `tile` start in `data` */
    _Alignas(64) char tile[TILE_BYTES];
} operand;

typedef struct {
    td_call *call;
    td_map map;
    char *out;
    size_t out_width;
    size_t total, tile;    /* elements in the result, and in a tile at most */
    uint64_t element_cost; /* in nanoseconds, which paces the polls */
    bool scalars;          /* the operands after the first are one element each */
    size_t operand_count;
    operand operands[TD_MAX_OPERANDS];
} walk;

/* Which element of an operand serves a position in the result. */
static size_t element_at(const operand *x, size_t position) {
    size_t offset = 0;
    for (int axis = x->view.rank - 1; position > 0 && axis >= 0; axis--) {
        size_t extent = (size_t)x->view.shape[axis];
        offset += position % extent * (size_t)x->view.strides[axis];
        position /= extent;
    }
    return offset / x->width;
}

/* Computes `count` results from `position` on. `spans` has as many elements of each operand. */
static td_status run_tile(const walk *w, size_t position, const void *spans[TD_MAX_OPERANDS], size_t count) {
    for (size_t i = w->operand_count; i < TD_MAX_OPERANDS; i++) spans[i] = spans[0];
    size_t done = w->map.loop(w->out + position * w->out_width, spans[0], spans[1], spans[2], count, w->scalars);
    if (done == count) return td_call_progress(w->call, count * w->element_cost);

    size_t elements[TD_MAX_OPERANDS] = {0};
    for (size_t i = 0; i < w->operand_count; i++) elements[i] = element_at(&w->operands[i], position + done);
    return w->map.explain(w->call, elements);
}

/* The usual case, which needs no arithmetic on axes: each operand is one element, or has as many as the result. */
static td_status walk_one_axis(walk *w) {
    const char *starts[TD_MAX_OPERANDS] = {0};
    for (size_t i = 0; i < w->operand_count; i++) {
        operand *x = &w->operands[i];
        starts[i] = x->data;
        if (x->view.strides[0] != 0 || (i > 0 && w->scalars)) continue;
        td_fill(x->tile, x->data, x->width, w->total < w->tile ? w->total : w->tile);
        starts[i] = x->tile;
    }
    for (size_t position = 0; position < w->total; position += w->tile) {
        const void *spans[TD_MAX_OPERANDS] = {0};
        for (size_t i = 0; i < w->operand_count; i++)
            spans[i] = starts[i] + position * (size_t)w->operands[i].view.strides[0];
        size_t left = w->total - position;
        TD_TRY(run_tile(w, position, spans, left < w->tile ? left : w->tile));
    }
    return TD_OK;
}

/* Whether, in every operand, a step along `outer` goes just past the end of `inner`, so that the two are one axis. */
static bool axes_join(const walk *w, int outer, int inner) {
    for (size_t i = 0; i < w->operand_count; i++) {
        const td_strided *view = &w->operands[i].view;
        if (view->strides[outer] != view->strides[inner] * view->shape[inner]) return false;
    }
    return true;
}

/* Drops the axes of extent 1, and joins neighbours. The result has several elements, so an axis is left. */
static void merge_axes(walk *w) {
    const td_strided *any = &w->operands[0].view;
    int merged = 0; /* the first so many axes of each view stand for all those before `axis` */
    for (int axis = 0; axis < any->rank; axis++) {
        int64_t extent = any->shape[axis];
        if (extent == 1) continue;
        if (merged > 0 && axes_join(w, merged - 1, axis))
            extent *= any->shape[merged - 1];
        else
            merged++;
        for (size_t i = 0; i < w->operand_count; i++) {
            td_strided *view = &w->operands[i].view;
            view->shape[merged - 1] = extent;
            view->strides[merged - 1] = view->strides[axis];
        }
    }
    for (size_t i = 0; i < w->operand_count; i++) w->operands[i].view.rank = merged;
}

/* Makes `count` copies in all of the first `bytes`. Those written so far are copied whole, so they double each turn. */
static void repeat_first(char *tile, size_t bytes, size_t count) {
    size_t end = bytes * count;
    for (size_t written = bytes; written < end; written *= 2) {
        size_t left = end - written;
        memcpy(tile + written, tile, left < written ? left : written);
    }
}

/* An operand's elements for `steps` steps along `axis` from `position`, side by side. */
static const void *fetch(operand *x, size_t position, int axis, size_t steps, size_t step_size) {
    const char *from = x->data + element_at(x, position) * x->width;
    /* Only the last tile along the axis is shorter, and none starts where another one does unless it repeats it. */
    if (from == x->tiled_from) return x->tile;
    bool repeats = false;
    for (int i = axis; i < x->view.rank; i++) repeats |= x->view.strides[i] == 0;
    if (!repeats) return from;

    td_strided window = x->view;
    for (int i = 0; i < axis; i++) window.shape[i] = 1;
    bool steps_are_alike = window.strides[axis] == 0;
    window.shape[axis] = steps_are_alike ? 1 : (int64_t)steps;
    td_copy_strided(x->tile, from, x->width, &window);
    if (steps_are_alike) repeat_first(x->tile, step_size * x->width, steps);
    x->tiled_from = from;
    return x->tile;
}

/* A tile is some steps along one axis, each of all the elements of the later axes. */
static td_status walk_axes(walk *w) {
    merge_axes(w);
    const td_strided *any = &w->operands[0].view;
    int axis = any->rank - 1;
    size_t step_size = 1; /* the product of the extents after `axis`, which fits a tile */
    while (axis > 0 && step_size * (size_t)any->shape[axis] <= w->tile) step_size *= (size_t)any->shape[axis--];
    size_t extent = (size_t)any->shape[axis], most_steps = w->tile / step_size;

    /* The result is done up to `position`, whose index along the axis is `step`. */
    for (size_t position = 0, step = 0; position < w->total;) {
        size_t steps = extent - step < most_steps ? extent - step : most_steps;
        const void *spans[TD_MAX_OPERANDS] = {0};
        for (size_t i = 0; i < w->operand_count; i++)
            spans[i] = fetch(&w->operands[i], position, axis, steps, step_size);
        TD_TRY(run_tile(w, position, spans, steps * step_size));
        position += steps * step_size;
        step += steps;
        if (step == extent) step = 0;
    }
    return TD_OK;
}

static const td_tensor *operand_or_first(const td_tensor *const *operands, size_t i) {
    return i > 0 && operands[i] ? operands[i] : operands[0];
}

td_status td_broadcast_fill(td_call *call, td_map map, const td_tensor *result,
                            const td_tensor *const operands[TD_MAX_OPERANDS]) {
    walk w; /* no initialiser, which would clear the tiles */
    w.call = call;
    w.map = map;
    w.out = result->data;
    w.out_width = td_dtype_size(result->dtype);
    w.total = td_tensor_count(result);
    if (w.total == 0) return TD_OK;
    if (map.extra_cost > 0) TD_TRY(td_call_charge(call, w.total, map.extra_cost));
    w.element_cost = 1 + (uint64_t)call->op->cost + map.extra_cost;

    w.operand_count = TD_MAX_OPERANDS;
    while (w.operand_count > 1 && !operands[w.operand_count - 1]) w.operand_count--;
    size_t widest = w.out_width;
    bool one_axis = true;
    w.scalars = w.operand_count > 1;
    for (size_t i = 0; i < w.operand_count; i++) {
        const td_tensor *tensor = operand_or_first(operands, i);
        operand *x = &w.operands[i];
        size_t count = td_tensor_count(tensor);
        x->data = tensor->data;
        x->width = td_dtype_size(tensor->dtype);
        x->tiled_from = NULL;
        x->view.rank = 1;
        x->view.shape[0] = (int64_t)w.total;
        x->view.strides[0] = count == w.total ? (int64_t)x->width : 0;
        one_axis &= count == w.total || count == 1;
        w.scalars &= i == 0 || count == 1;
        if (x->width > widest) widest = x->width;
    }
    w.tile = TILE_BYTES >> __builtin_ctzll(widest); /* a width is a power of two */
    if (one_axis) return walk_one_axis(&w);

    for (size_t i = 0; i < w.operand_count; i++)
        w.operands[i].view = td_broadcast_view(result, operand_or_first(operands, i));
    return walk_axes(&w);
}

/* A loop cannot write where it reads, so the results so far go to and fro between the output and a spare. */
static td_status fold_inputs(td_call *call, td_map map) {
    size_t last = call->input_count - 1;
    if (last == 0) TD_TRY(td_broadcast_copy(call, call->in[0]));
    td_tensor spare = *call->out;
    if (last > 1) {
        TD_TRY(td_call_alloc(call, &spare));
        TD_TRY(td_call_charge(call, td_tensor_bytes(&spare), last - 1)); /* only one pass is charged already */
    }
    const td_tensor *so_far = call->in[0]; /* the fold of the inputs before i */
    for (size_t i = 1; i <= last; i++) {
        const td_tensor *next = (last - i) % 2 == 0 ? call->out : &spare;
        TD_TRY(td_broadcast_fill(call, map, next, (const td_tensor *[TD_MAX_OPERANDS]){so_far, call->in[i]}));
        so_far = next;
    }
    return TD_OK;
}

/* Whether the first input is dense, and the others all have its shape or are all scalars. */
static bool are_alike(const td_call *call, bool scalars) {
    const td_tensor *first = call->in[0];
    for (size_t i = 1; i < call->input_count; i++) {
        const td_tensor *x = call->in[i];
        if (!x || x->ragged || x->rank != (scalars ? 0 : first->rank)) return false;
        for (int axis = 0; axis < x->rank; axis++)
            if (x->shape[axis] != first->shape[axis]) return false;
    }
    return !first->ragged;
}

/* A step on a block of rows is so short that setting up a walk would show. Here one call of the loop does it all. */
static td_status run_at_once(td_call *call, td_map map, size_t count, bool scalars) {
    TD_TRY(td_call_alloc_like(call, call->in[0]));
    const void *spans[TD_MAX_OPERANDS];
    for (size_t i = 0; i < TD_MAX_OPERANDS; i++) spans[i] = call->in[i < call->input_count ? i : 0]->data;
    if (map.extra_cost > 0) TD_TRY(td_call_charge(call, count, map.extra_cost));
    size_t done = map.loop(call->out->data, spans[0], spans[1], spans[2], count, scalars);
    if (done == count) return TD_OK;
    size_t elements[TD_MAX_OPERANDS] = {done};
    for (size_t i = 1; i < call->input_count && !scalars; i++) elements[i] = done;
    return map.explain(call, elements);
}

td_status td_broadcast_run(td_call *call, td_map map) {
    size_t count = td_tensor_count(call->in[0]);
    bool scalars = call->input_count > 1 && call->in[1] && call->in[1]->rank == 0;
    bool is_one_pass = !td_op_is_variadic(call->op) || call->input_count == 2;
    if (is_one_pass && count > 0 && count <= TD_TILE && are_alike(call, scalars))
        return run_at_once(call, map, count, scalars);

    if (call->input_count == 1) {
        TD_TRY(td_call_alloc_like(call, call->in[0]));
    } else {
        TD_TRY(td_broadcast_shape(call));
        TD_TRY(td_call_alloc(call, call->out));
    }
    if (td_op_is_variadic(call->op)) return fold_inputs(call, map);
    const td_tensor *operands[TD_MAX_OPERANDS] = {call->in[0]};
    for (size_t i = 1; i < call->input_count; i++) operands[i] = call->in[i];
    return td_broadcast_fill(call, map, call->out, operands);
}

td_status td_broadcast_infer_bools(td_call *call) {
    call->out->dtype = TD_BOOL;
    return td_broadcast_infer(call);
}

#include "core/op/sizes.h"
#include "core/op/track.h"
#include "core/ops/reduce/best_few.h"
#include "core/tensor/move.h"
#include "core/tensor/ragged.h"

#include <inttypes.h>

enum { X, K };
enum { AXIS, LARGEST };
enum { OUTPUT, INDICES };

enum { LINE_COST = 32 };
/* The sorter beats a heap once k is more than one in so many of a line. Its entries for a long line leave the cache. */
enum { FEW_OF_SHORT = 40, FEW_OF_LONG = 3, LONGEST_SHORT = 16 << 10 };

static td_status resolve_axis(td_call *call, int *axis) {
    return td_call_axis(call, call->args[AXIS].place, call->args[AXIS].integer, call->in[X]->rank, axis);
}

/* TD_UNKNOWN_SIZE while its value is. */
static td_status read_k(td_call *call, int64_t *k) {
    const td_tensor *given = call->in[K];
    *k = TD_UNKNOWN_SIZE;
    if (td_is_type(given)) return TD_OK;
    if (td_tensor_count(given) != 1)
        return td_fail_input(call, K, TD_ERR_SHAPE, "k must be one integer, but has shape %s",
                             td_shape_text(given).text);
    *k = td_index_at(given, 0);
    return *k < 0 ? td_fail_element(call, K, 0, "is negative; for the least elements, set largest to false") : TD_OK;
}

static td_status top_k_infer(td_call *call) {
    int64_t k;
    TD_TRY(read_k(call, &k));
    if (call->in[X]->rank != TD_UNKNOWN_RANK) {
        int axis;
        TD_TRY(resolve_axis(call, &axis));
        call->out[OUTPUT].shape[axis] = k;
    }
    call->out[INDICES] = call->out[OUTPUT];
    call->out[INDICES].dtype = TD_INT64;
    return TD_OK;
}

/* `x` as a matrix, with a row for each line along the axis. That takes a copy unless they lie so already. */
static td_status gather_lines(td_call *call, int axis, td_tensor *lines) {
    const td_tensor *x = call->in[X];
    int64_t shape[] = {(int64_t)td_extent(x, 0, axis), x->shape[axis], (int64_t)td_extent(x, axis + 1, x->rank)};
    static const int order[] = {0, 2, 1};
    *lines = (td_tensor){.dtype = x->dtype, .rank = 2, .shape = {shape[0] * shape[2], shape[1]}, .data = x->data};
    if (!td_transpose_moves_data(3, shape, order)) return TD_OK;
    TD_TRY(td_call_alloc(call, lines));
    return td_move_transposed(lines->data, x->data, td_dtype_size(x->dtype), 3, shape, order, call->arena, call->err);
}

/* Where one line lies, in elements: its start among the lines, and its start and stride in the outputs. */
typedef struct {
    size_t source, target, stride;
} line_places;

TD_INLINE void write_best(const td_call *call, const char *lines, const td_sort_entry *best, td_tile part,
                          line_places at, size_t size) {
    char *values = call->out[OUTPUT].data;
    int64_t *indices = call->out[INDICES].data;
    for (size_t i = part.first; i < part.end; i++) {
        size_t target = at.target + i * at.stride;
        memcpy(values + target * size, lines + (size_t)best[i].position * size, size);
        indices[target] = best[i].position - (int64_t)at.source;
    }
}

/* Whether all of a short line is one value, as when a mask has blanked it. It is then in order as it lies. */
static bool is_level(const char *line, size_t length, size_t size) {
    return length <= LONGEST_SHORT && memcmp(line, line + size, (length - 1) * size) == 0;
}

/* No extent is 0. */
static td_status rank_lines(td_call *call, int axis, size_t k) {
    td_tensor lines;
    TD_TRY(gather_lines(call, axis, &lines));
    size_t count = (size_t)lines.shape[0], length = (size_t)lines.shape[1];
    size_t width = td_extent(call->out, axis + 1, call->out->rank), size = td_dtype_size(lines.dtype);
    bool largest = call->args[LARGEST].integer;
    bool sorts = k > 1 && k > length / (length <= LONGEST_SHORT ? FEW_OF_SHORT : FEW_OF_LONG);
    TD_TRY(td_call_charge(call, count, LINE_COST));

    td_sorter sorter;
    td_sort_entry *best = NULL;
    if (sorts) {
        TD_TRY(td_view_as_sequences(&lines, "x", call->input_places[X], call->arena, call->err));
        TD_TRY(td_sorter_start(&sorter, call, &lines, largest));
    } else {
        TD_TRY(td_call_charge(call, count * length, td_best_few_cost(k)));
        best = td_arena_alloc(call->arena, k, sizeof *best, call->err);
        if (!best) return td_failure(call->err);
    }
    for (size_t line = 0; line < count; line++) {
        line_places at = {line * length, line / width * k * width + line % width, width};
        if (!sorts) {
            TD_TRY(td_find_best_few(call, best, k, &lines, at.source, length, largest));
        } else if (is_level((const char *)lines.data + at.source * size, length, size)) {
            for (size_t i = 0; i < k; i++) sorter.entries[i].position = (int64_t)(at.source + i);
            TD_TRY(td_call_progress(call, length));
        } else {
            TD_TRY(td_sorter_sort_first(&sorter, (int64_t)line, k));
        }
        TD_FOR_TILES(tile, k, call) {
            TD_WITH_SIZE(size, write_best, call, lines.data, sorts ? sorter.entries : best, tile, at)
        }
    }
    return TD_OK;
}

static td_status top_k_run(td_call *call) {
    const td_tensor *x = call->in[X];
    td_tensor *out = call->out;
    int axis;
    int64_t k;
    TD_TRY(resolve_axis(call, &axis));
    TD_TRY(read_k(call, &k));
    if (k > x->shape[axis])
        return td_fail_element(call, K, 0, "is more than the %" PRId64 " entries along axis %d of x", x->shape[axis],
                               axis);
    out[OUTPUT] = *x;
    out[OUTPUT].shape[axis] = k;
    out[INDICES] = out[OUTPUT];
    out[INDICES].dtype = TD_INT64;
    TD_TRY(td_call_alloc(call, &out[OUTPUT]));
    TD_TRY(td_call_alloc(call, &out[INDICES]));
    return td_tensor_count(out) == 0 ? TD_OK : rank_lines(call, axis, (size_t)k);
}

static td_status top_k_check_rows(td_track *track) {
    TD_TRY(td_track_need_same(track, K));
    return td_track_along(track, &(td_axis_list){1, {track->call->args[AXIS].integer}}, false, "give another axis");
}

const td_op td_op_top_k = {
    .name = "TopK",
    .summary = "Gives the k greatest or least elements along an axis, in order, and their positions.",
    .details =
        "Equal elements keep their order, 0 ties with -0, and NaN comes last both ways. For a small `k`, the time "
        "is linear in the axis. SequenceArgSort and SequenceSlice do the same for ragged rows.",
    .reference = "ONNX `TopK`, which leaves the place of NaN open; the first k of a stable `numpy.argsort`.",
    .example = "{\"inputs\":{\"x\":[[0.1,0.7,0.2],[0.5,0.25,0.5]],\"k\":2}}",
    .inputs = (const td_input_spec[]){{"x", "Dense.", TD_NUMBERS},
                                      {"k", "From 0 to the size of the axis.", TD_INTEGERS, 0, TD_RANK(0) | TD_RANK(1),
                                       "one integer"},
                                      {0}},
    .args = (const td_arg_spec[]){{"axis", "The axis to search; negative counts from the end.", TD_ARG_INTEGER,
                                   .fallback = -1},
                                  {"largest", "Take the greatest, and not the least.", TD_ARG_FLAG, .fallback = 1},
                                  {0}},
    .outputs =
        (const td_output_spec[]){{"output", "The elements, best first: like `x`, with k entries along the axis."},
                                 {"indices", "Their int64 positions along it."},
                                 {0}},
    .rows = {TD_ROWS_CHECKED, top_k_check_rows},
    .infer = top_k_infer,
    .run = top_k_run,
};

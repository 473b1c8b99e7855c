#include "core/base/sizes.h"
#include "core/kernels/isa.h"
#include "core/kernels/map.h"
#include "core/kernels/reduce.h"
#include "core/op/sizes.h"
#include "core/op/track.h"

#include <math.h>

enum { X };
enum { AXIS, KEEPDIMS, SELECT_LAST_INDEX };

enum {
    COLUMNS = 512,    /* that are searched side by side */
    LONG_COLUMN = 64, /* from here, one column is quicker searched in two vectorised passes than in one that is not */
    STRETCH = 32,     /* elements that are compared with the greatest at once */
    SEARCH_COST = 8   /* nanoseconds to start on some columns */
};

/* Rows [first, end) of some columns. `best` and `positions` hold, for each, the winner among the rows before. */
typedef struct {
    const void *rows; /* row 0 */
    size_t first, end, columns, width;
    bool last; /* wins a tie */
} block;

typedef void search(int64_t *restrict positions, void *restrict best, block b);

// NOLINTBEGIN(bugprone-macro-parentheses)
#define IS_NAN(value) (TD_IS_NAN(value) != 0)

/* As in NumPy, NaN is greater than every number. */
#define DEFINE_SEARCH(name, dtype, ...)                                                                                \
    TD_INLINE bool beats_##name(td_stored_##name next, td_stored_##name best, bool last) {                             \
        td_value_##name a = td_load_##name(next), b = td_load_##name(best);                                            \
        return last ? (a >= b) | IS_NAN(a) : !(a <= b) & !IS_NAN(b);                                                   \
    }                                                                                                                  \
    /* Where the greatest of `count` elements is. */                                                                   \
    TD_INLINE size_t find_##name(const td_stored_##name *x, size_t count, td_stored_##name greatest, bool last) {      \
        size_t first = 0, end = count;                                                                                 \
        while (end - first > STRETCH) {                                                                                \
            const td_stored_##name *stretch = x + (last ? end - STRETCH : first);                                      \
            int found = 0;                                                                                             \
            for (size_t i = 0; i < STRETCH; i++) found |= beats_##name(stretch[i], greatest, true);                    \
            if (found) break;                                                                                          \
            if (last)                                                                                                  \
                end -= STRETCH;                                                                                        \
            else                                                                                                       \
                first += STRETCH;                                                                                      \
        }                                                                                                              \
        size_t at = last ? end - 1 : first;                                                                            \
        while (!beats_##name(x[at], greatest, true)) at = last ? at - 1 : at + 1;                                      \
        return at;                                                                                                     \
    }                                                                                                                  \
    TD_INLINE void search_column_##name(int64_t *position, td_stored_##name *best, block b) {                          \
        const td_stored_##name *x = (const td_stored_##name *)b.rows + b.first;                                        \
        td_stored_##name greatest;                                                                                     \
        td_reduce(&greatest, x, &(td_reduction){TD_REDUCE_MAX, dtype, 1, .length = b.end - b.first, .width = 1});      \
        if (!beats_##name(greatest, *best, b.last)) return;                                                            \
        *best = greatest;                                                                                              \
        *position = (int64_t)(b.first + find_##name(x, b.end - b.first, greatest, b.last));                            \
    }                                                                                                                  \
    TD_INLINE void search_rows_##name(int64_t *restrict positions, td_stored_##name *restrict best, block b,           \
                                      size_t columns, bool last) {                                                     \
        for (size_t i = b.first; i < b.end; i++) {                                                                     \
            const td_stored_##name *row = (const td_stored_##name *)b.rows + i * b.width;                              \
            for (size_t j = 0; j < columns; j++) {                                                                     \
                bool wins = beats_##name(row[j], best[j], last);                                                       \
                best[j] = wins ? row[j] : best[j];                                                                     \
                positions[j] ^= (positions[j] ^ (int64_t)i) & -(int64_t)wins; /* a branch would be mispredicted */     \
            }                                                                                                          \
        }                                                                                                              \
    }                                                                                                                  \
    TD_FOR_EACH_ISA(DEFINE_SEARCH_FOR_ISA, search_##name, name)

#define DEFINE_SEARCH_FOR_ISA(function, isa, name)                                                                     \
    TD_TARGET(isa) static void function(int64_t *restrict positions, void *restrict best, block b) {                   \
        if (b.width == 1 && b.end - b.first >= LONG_COLUMN)                                                            \
            search_column_##name(positions, best, b);                                                                  \
        else if (b.columns == 1)                                                                                       \
            search_rows_##name(positions, best, b, 1, b.last);                                                         \
        else if (b.last)                                                                                               \
            search_rows_##name(positions, best, b, b.columns, true);                                                   \
        else                                                                                                           \
            search_rows_##name(positions, best, b, b.columns, false);                                                  \
    }
// NOLINTEND(bugprone-macro-parentheses)

TD_FOR_NUMBERS(DEFINE_SEARCH, )
static search *const searches[TD_DTYPE_COUNT][TD_ISA_COUNT] = {TD_FOR_NUMBERS(TD_BY_DTYPE_AND_ISA, search)};

/* The output starts with the shape of `x`. */
static td_status reduce_shape(td_call *call, int *axis) {
    TD_TRY(td_call_axis(call, call->args[AXIS].place, call->args[AXIS].integer, call->in[X]->rank, axis));
    call->out->dtype = TD_INT64;
    call->out->shape[*axis] = 1;
    if (!call->args[KEEPDIMS].integer) td_remove_axis(call->out, *axis);
    return TD_OK;
}

static td_status arg_max_infer(td_call *call) {
    int axis;
    if (call->in[X]->rank != TD_UNKNOWN_RANK) return reduce_shape(call, &axis);
    call->out->dtype = TD_INT64;
    return TD_OK;
}

/* Searches all `length` rows of the columns of `b`, some rows at a time. */
static td_status search_columns(td_call *call, search *search_block, int64_t *positions, void *best, block b,
                                size_t length) {
    memcpy(best, b.rows, b.columns * td_dtype_size(call->in[X]->dtype));
    memset(positions, 0, b.columns * sizeof *positions);
    size_t tile_rows = b.columns == 1 ? TD_TILE : 4 * TD_TILE / COLUMNS;
    for (b.first = 1; b.first < length; b.first = b.end) {
        b.end = td_min_size(b.first + tile_rows, length);
        search_block(positions, best, b);
        TD_TRY(td_call_progress(call, (b.end - b.first) * b.columns));
    }
    return td_call_progress(call, SEARCH_COST + b.columns);
}

static td_status arg_max_run(td_call *call) {
    const td_tensor *x = call->in[X];
    td_tensor *out = call->out;
    int axis;
    *out = *x;
    TD_TRY(reduce_shape(call, &axis));
    if (x->shape[axis] == 0)
        return td_fail_input(call, X, TD_ERR_SHAPE, "x has shape %s, so axis %d has no greatest element",
                             td_shape_text(x).text, axis);
    TD_TRY(td_call_alloc(call, out));
    if (td_tensor_count(out) == 0) return TD_OK;

    size_t segments = td_extent(x, 0, axis), length = (size_t)x->shape[axis], width = td_extent(x, axis + 1, x->rank);
    size_t size = td_dtype_size(x->dtype);
    TD_TRY(td_call_charge(call, segments, SEARCH_COST));
    void *best = td_arena_alloc(call->arena, td_min_size(COLUMNS, width), size, call->err);
    if (!best) return td_failure(call->err);
    search *search_block = searches[x->dtype][td_isa_selected()];
    for (size_t segment = 0; segment < segments; segment++)
        for (size_t column = 0; column < width; column += COLUMNS) {
            block b = {.rows = (const char *)x->data + (segment * length * width + column) * size,
                       .columns = td_min_size(COLUMNS, width - column),
                       .width = width,
                       .last = call->args[SELECT_LAST_INDEX].integer};
            TD_TRY(
                search_columns(call, search_block, (int64_t *)out->data + segment * width + column, best, b, length));
        }
    return TD_OK;
}

static td_status arg_max_check_rows(td_track *track) {
    const td_arg *args = track->call->args;
    return td_track_along(track, &(td_axis_list){1, {args[AXIS].integer}}, !args[KEEPDIMS].integer,
                          "give another axis");
}

const td_op td_op_arg_max = {
    .name = "ArgMax",
    .summary = "Gives the position of the greatest element along an axis.",
    .details = "NaN counts as the greatest, and 0 ties with -0. An axis of size 0 is an error.",
    .reference = "ONNX `ArgMax`, `numpy.argmax`.",
    .example = "{\"args\":{\"axis\":1,\"keepdims\":false},\"inputs\":{\"x\":[[0.1,0.7,0.2],[0.5,0.25,0.25]]}}",
    .inputs = (const td_input_spec[]){{"x", "Dense.", TD_NUMBERS}, {0}},
    .args =
        (const td_arg_spec[]){{"axis", "The axis to search; negative counts from the end.", TD_ARG_INTEGER},
                              {"keepdims", "Keep that axis, with size 1.", TD_ARG_FLAG, .fallback = 1},
                              {"select_last_index", "Of equal elements, take the last and not the first.", TD_ARG_FLAG},
                              {0}},
    .outputs = (const td_output_spec[]){{"output", "int64 positions."}, {0}},
    .cost = 1,
    .rows = {TD_ROWS_CHECKED, arg_max_check_rows},
    .infer = arg_max_infer,
    .run = arg_max_run,
};

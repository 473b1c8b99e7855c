#include "core/ops/sequence/pooling.h"

#include "core/op/reduction.h"
#include "core/op/segments/extremes.h"
#include "core/ops/sequence/doubles.h"
#include "core/ops/sequence/items.h"
#include "core/ops/sequence/statistics.h"
#include "core/tensor/move.h"

enum { X };
enum { MODE, EMPTY_VALUE, SKIP_NAN, DDOF };
/* The modes before these are td_reducer's. */
enum { STD = TD_REDUCE_MIN + 1, VAR, MEDIAN, QUANTILE, FIRST, LAST, COUNT, ARGMAX, ARGMIN };
enum { SPLIT_NS = 2 };

#define MODES_OF_GROUPS                                                                                                \
    [TD_REDUCE_SUM] = "sum", [TD_REDUCE_MEAN] = "mean", [TD_REDUCE_SQRTN] = "sqrtn", [TD_REDUCE_MAX] = "max",          \
    [TD_REDUCE_MIN] = "min", [STD] = "std", [VAR] = "var", [MEDIAN] = "median", [QUANTILE] = "quantile",               \
    [FIRST] = "first", [LAST] = "last", [COUNT] = "count"
static const char *const modes[] = {MODES_OF_GROUPS, [ARGMAX] = "argmax", [ARGMIN] = "argmin", NULL};
static const char *const group_modes[] = {MODES_OF_GROUPS, NULL};

// clang-format off
#define POOL_ARGS(names) { \
    {"mode", "How to reduce.", TD_ARG_CHOICE, .choices = (names)}, \
    {"empty_value", "What no items give, but for `count`; 0, false or \"\" if absent.", TD_ARG_RESULT, \
     TD_ARG_OPTIONAL}, \
    {"skip_nan", "Leave NaN items out.", TD_ARG_FLAG}, \
    {"ddof", "`std` and `var` divide by the count less this.", TD_ARG_INTEGER, .fallback = 1, .max = INT64_MAX}, \
    {0}}
// clang-format on
const td_arg_spec td_pool_args[] = POOL_ARGS(modes), td_group_pool_args[] = POOL_ARGS(group_modes);

static bool is_statistic(int64_t mode) {
    return mode >= STD && mode <= QUANTILE;
}

static td_status read_quantile(td_call *call, double *q) {
    size_t input = call->input_count - 1;
    *q = call->in[input] && !td_is_type(call->in[input]) ? td_float_at(call->in[input], 0) : 0.5;
    if (*q >= 0 && *q <= 1) return TD_OK;
    return td_fail_input(call, input, TD_ERR_ARG, "q is %s, but must be from 0 to 1",
                         td_element_text(call->in[input], 0).text);
}

td_status td_pool_infer(td_call *call) {
    int64_t mode = call->args[MODE].integer;
    td_dtype dtype = call->in[X]->dtype;
    bool needs_floats = mode == TD_REDUCE_MEAN || mode == TD_REDUCE_SQRTN || is_statistic(mode);
    if (needs_floats) TD_TRY(td_check_mode_takes(call, modes[mode], TD_FLOATS));
    if (mode != FIRST && mode != LAST && mode != COUNT) TD_TRY(td_check_mode_takes(call, modes[mode], TD_NUMBERS));
    call->out->dtype = mode >= COUNT ? TD_INT64 : dtype;

    size_t input = call->input_count - 1;
    if (mode == QUANTILE && !call->in[input])
        return td_fail_arg(call, MODE, TD_ERR_ARG, "mode \"quantile\" needs q, from 0 to 1");
    if (mode != QUANTILE && call->in[input])
        return td_fail_input(call, input, TD_ERR_ARG, "q is only for mode \"quantile\"");
    double q;
    return read_quantile(call, &q);
}

bool td_pool_sums(const td_call *call) {
    return call->args[MODE].integer == TD_REDUCE_SUM;
}

static const void *empty_value(const td_call *call) {
    const td_arg *empty = &call->args[EMPTY_VALUE];
    return empty->given ? empty->tensor.data : td_zero_element(call->out->dtype);
}

/* One column of one sequence, on its way to being a sequence of its own. */
typedef struct {
    char *dst;
    const char *src;
    int64_t *positions; /* may be NULL */
    size_t kept, stride;
    uint64_t magnitude, most; /* a mask of a float's bits, and the most that they are in an item that is kept */
} splitter;

TD_INLINE void split_tile(splitter *state, td_tile tile, size_t size) {
    splitter s = *state;
    for (size_t i = tile.first; i < tile.end; i++) {
        uint64_t bits = 0;
        memcpy(&bits, s.src + i * s.stride, size);
        memcpy(s.dst + s.kept * size, &bits, size);
        if (s.positions) s.positions[s.kept] = (int64_t)i;
        s.kept += (bits & s.magnitude) <= s.most;
    }
    state->kept = s.kept;
}

static uint64_t bits_of_infinity(td_dtype dtype) {
    if (dtype == TD_FLOAT64) return 0x7FF0000000000000;
    if (dtype == TD_FLOAT32) return 0x7F800000;
    return dtype == TD_FLOAT16 ? 0x7C00 : 0x7F80;
}

/* Makes a sequence of single floats from each column of each sequence, in the order of the output's elements. */
static td_status split_columns(td_call *call, td_tensor *x, bool skips_nan, int64_t *positions) {
    size_t width = td_extent(x, 1, x->rank), size = td_dtype_size(x->dtype), made = 0;
    td_tensor flat = {.dtype = x->dtype,
                      .rank = 1,
                      .shape = {(int64_t)td_tensor_count(x)},
                      .ragged = true,
                      .batch = (int64_t)td_tensor_count(call->out)};
    TD_TRY(td_call_charge(call, (uint64_t)flat.batch, TD_SEQUENCE_NS));
    TD_TRY(td_call_charge(call, (uint64_t)flat.shape[0], SPLIT_NS));
    TD_TRY(td_call_alloc(call, &flat));
    int64_t *offsets = td_arena_alloc(call->arena, (size_t)flat.batch + 1, sizeof *offsets, call->err);
    if (!offsets) return td_failure(call->err);
    offsets[0] = 0;

    splitter s = {.dst = flat.data,

                  .stride = width * size,
                  .magnitude = UINT64_MAX >> (65 - 8 * size),
                  .most = skips_nan ? bits_of_infinity(x->dtype) : UINT64_MAX};
    s.positions = positions;
    for (int64_t row = 0; row < x->batch; row++)
        for (size_t column = 0, length = (size_t)td_sequence_length(x, row); column < width; column++) {
            TD_FOR_TILES(tile, length, call) {
                s.src = (const char *)x->data + (size_t)x->offsets[row] * s.stride + column * size;
                if (size == 8)
                    split_tile(&s, tile, 8);
                else if (size == 4)
                    split_tile(&s, tile, 4);
                else
                    split_tile(&s, tile, 2);
            }
            offsets[++made] = (int64_t)s.kept;
            TD_TRY(td_call_progress(call, TD_SEQUENCE_NS + length * SPLIT_NS));
        }
    flat.offsets = offsets;
    flat.shape[0] = (int64_t)s.kept;
    *x = flat;
    return TD_OK;
}

static td_status pool_statistic(td_call *call, const td_tensor *x, int64_t mode) {
    bool orders = mode == MEDIAN || mode == QUANTILE;
    uint64_t item_ns = orders ? TD_QUANTILE_NS : TD_VARIANCE_NS, row_ns = 2 * (uint64_t)TD_SEQUENCE_NS;
    TD_TRY(td_call_charge(call, (uint64_t)x->batch, row_ns));
    TD_TRY(td_call_charge(call, (uint64_t)x->shape[0], item_ns));
    double q, empty = td_float_of(x->dtype, empty_value(call));
    TD_TRY(read_quantile(call, &q));
    size_t longest = 0;
    if (orders) TD_TRY(td_find_longest(call, x, &longest));
    double *scratch = td_arena_alloc(call->arena, longest, 2 * sizeof *scratch, call->err);
    if (!scratch) return td_failure(call->err);

    td_doubles doubles;
    TD_TRY(td_doubles_start(call, x, &doubles));
    for (int64_t row = 0; row < x->batch; row++) {
        const double *items = doubles.items + x->offsets[row];
        size_t length = (size_t)td_sequence_length(x, row);
        double *result = &doubles.results[row];
        if (length == 0)
            *result = empty;
        else if (orders)
            TD_TRY(td_quantile(call, items, length, q, scratch, result));
        else
            TD_TRY(td_variance(call, items, length, call->args[DDOF].integer, mode == STD, result));
        TD_TRY(td_call_progress(call, row_ns + length * item_ns));
    }
    return td_doubles_finish(call, &doubles);
}

TD_INLINE void take_ends(char *dst, const td_tensor *x, const char *empty, bool last, td_tile tile, size_t size) {
    const int64_t *offsets = x->offsets;
    const char *items = x->data;
    for (size_t row = tile.first; row < tile.end; row++) {
        int64_t first = offsets[row], end = offsets[row + 1];
        td_copy_item(dst + row * size, first == end ? empty : items + (size_t)(last ? end - 1 : first) * size, size);
    }
}

static td_status pool_end(td_call *call, const td_tensor *x, bool last) {
    size_t width = td_extent(x, 1, x->rank), size = td_row_bytes(x);
    char *dst = call->out->data;
    const void *empty = empty_value(call);
    if (width == 1) {
        TD_FOR_TILES(tile, (size_t)x->batch, call) {
            TD_WITH_SIZE(size, take_ends, dst, x, empty, last, tile)
        }
        return TD_OK;
    }
    TD_TRY(td_call_charge(call, (uint64_t)x->batch, TD_SEQUENCE_NS));
    for (int64_t row = 0; row < x->batch; row++, dst += size) {
        int64_t first = x->offsets[row], end = x->offsets[row + 1];
        if (first == end)
            TD_TRY(td_move_fill(dst, empty, td_dtype_size(x->dtype), width, call->arena, call->err));
        else
            TD_TRY(td_move_bytes(dst, (const char *)x->data + (size_t)(last ? end - 1 : first) * size, size,
                                 call->arena, call->err));
        TD_TRY(td_call_progress(call, TD_SEQUENCE_NS + size));
    }
    return TD_OK;
}

static td_status pool_count(td_call *call, const td_tensor *x) {
    size_t width = td_extent(x, 1, x->rank);
    int64_t *counts = call->out->data;
    TD_FOR_TILES(tile, td_tensor_count(call->out), call) {
        for (size_t i = tile.first; i < tile.end; i++)
            counts[i] = td_sequence_length(x, (int64_t)(width == 1 ? i : i / width));
    }
    return TD_OK;
}

/* `positions`, if set, has the place that each item had before the NaNs were left out. */
static td_status pool_position(td_call *call, const td_tensor *x, bool least, const int64_t *positions) {
    int64_t *found = call->out->data;
    TD_TRY(td_call_charge(call, td_tensor_count(x), 1));
    TD_TRY(td_find_extremes(
        call, found, x,
        (td_extreme_search){
            .segments = {.count = (size_t)x->batch, .offsets = x->offsets, .width = td_extent(x, 1, x->rank)},
            .least = least,
            .empty = *(const int64_t *)empty_value(call)}));
    if (!positions) return TD_OK;
    TD_FOR_TILES(tile, (size_t)x->batch, call) {
        for (size_t row = tile.first; row < tile.end; row++)
            if (td_sequence_length(x, (int64_t)row) > 0) found[row] = positions[x->offsets[row] + found[row]];
    }
    return TD_OK;
}

td_status td_pool(td_call *call, const td_tensor *sequences) {
    td_tensor x = *sequences, *out = call->out;
    out->rank = x.rank;
    memcpy(out->shape, x.shape, sizeof x.shape);
    out->shape[0] = x.batch;
    TD_TRY(td_call_alloc(call, out));
    if (td_tensor_count(out) == 0) return TD_OK;

    int64_t mode = call->args[MODE].integer, *positions = NULL;
    bool skips_nan = call->args[SKIP_NAN].integer && td_dtype_in(x.dtype, TD_ANY_FLOAT);
    if (skips_nan && mode >= ARGMAX) {
        positions = td_arena_alloc(call->arena, td_tensor_count(&x), sizeof *positions, call->err);
        if (!positions) return td_failure(call->err);
    }
    if (skips_nan || (is_statistic(mode) && td_extent(&x, 1, x.rank) > 1))
        TD_TRY(split_columns(call, &x, skips_nan, positions));

    if (is_statistic(mode)) return pool_statistic(call, &x, mode);
    if (mode == FIRST || mode == LAST) return pool_end(call, &x, mode == LAST);
    if (mode == COUNT) return pool_count(call, &x);
    if (mode >= ARGMAX) return pool_position(call, &x, mode == ARGMIN, positions);
    return td_call_reduce(call, out, &x,
                          (td_reduction){.reducer = (td_reducer)mode,
                                         .segments = (size_t)x.batch,
                                         .offsets = x.offsets,
                                         .width = td_extent(&x, 1, x.rank),
                                         .empty = empty_value(call)});
}

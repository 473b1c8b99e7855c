#include "core/base/sizes.h"
#include "core/ops/sequence/grouping.h"
#include "core/ops/sequence/items.h"
#include "core/ops/sequence/pooling.h"
#include "core/tensor/strided.h"

#include <math.h>

enum { X, KEYS };
enum { OUTPUT, GROUPS, IDS };
enum { PLACE_NS = 3 };

static td_status group_pool_infer(td_call *call) {
    TD_TRY(td_infer_picked_items(call));
    TD_TRY(td_pool_infer(call));
    call->out[GROUPS] = td_flat_sequences_type(call->in[X], call->in[KEYS]->dtype);
    call->out[IDS] = td_flat_sequences_type(call->in[X], TD_INT64);
    return td_infer_flat_sequences(call, KEYS);
}

/* Copies each item to the place that its group has next. */
TD_INLINE void place_items(char *dst, const char *items, const int64_t *ids, int64_t *next, size_t count, size_t size) {
    for (size_t i = 0; i < count; i++) td_copy_item(dst + (size_t)next[ids[i]]++ * size, items + i * size, size);
}

/* Makes each group a sequence, with its items in their order. */
static td_status gather_groups(td_call *call, const td_tensor *x, const td_groups *groups, const int64_t *ids,
                               td_tensor *grouped) {
    size_t count = (size_t)x->shape[0];
    /* next[group] is in turn the size of the group before, the group's start, and its end, which is an offset. */
    int64_t *offsets = td_arena_alloc(call->arena, (size_t)groups->count + 2, sizeof *offsets, call->err);
    if (!offsets) return td_failure(call->err);
    int64_t *next = offsets + 1;
    TD_FOR_TILES(tile, (size_t)groups->count + 2, call) {
        memset(offsets + tile.first, 0, (tile.end - tile.first) * sizeof *offsets);
    }
    TD_FOR_TILES(tile, count, call) {
        for (size_t i = tile.first; i < tile.end; i++) next[ids[i] + 1]++;
    }
    TD_FOR_TILES(tile, (size_t)groups->count, call) {
        for (size_t group = tile.first; group < tile.end; group++) next[group + 1] += next[group];
    }
    *grouped = *x;
    grouped->batch = groups->count;
    grouped->offsets = offsets;
    TD_TRY(td_call_alloc(call, grouped));

    size_t size = td_row_bytes(x), most = td_max_size(TD_TILE / (1 + size / 16), 1);
    for (size_t first = 0; first < count; first += most) {
        size_t some = td_min_size(most, count - first);
        TD_WITH_SIZE(size, place_items, grouped->data, (const char *)x->data + first * size, ids + first, next, some)
        TD_TRY(td_call_progress(call, some * (PLACE_NS + size)));
    }
    return TD_OK;
}

/* Adds each item to its group's total. False if a total is NaN. */
typedef bool add_items(void *totals, const void *items, const int64_t *ids, td_tile tile);

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_ADD_ITEMS(function, Number, is_nan)                                                                     \
    static bool function(void *totals, const void *items, const int64_t *ids, td_tile tile) {                          \
        bool any_nan = false;                                                                                          \
        for (size_t i = tile.first; i < tile.end; i++) {                                                               \
            Number total = ((Number *)totals)[ids[i]] += ((const Number *)items)[i];                                   \
            any_nan |= is_nan(total);                                                                                  \
        }                                                                                                              \
        return !any_nan;                                                                                               \
    }
// NOLINTEND(bugprone-macro-parentheses)
#define NEVER(total) ((void)(total), false)
DEFINE_ADD_ITEMS(add_float32, float, isnan)
DEFINE_ADD_ITEMS(add_float64, double, isnan)
DEFINE_ADD_ITEMS(add_64_bits, uint64_t, NEVER)
static add_items *const adders[TD_DTYPE_COUNT] = {
    [TD_FLOAT32] = add_float32, [TD_FLOAT64] = add_float64, [TD_INT64] = add_64_bits, [TD_UINT64] = add_64_bits};

/* Sums of single numbers need no gathering: each group still meets its items in their order. What a NaN gives is left
 * to td_pool. */
static td_status try_summing_in_place(td_call *call, const td_tensor *x, const td_groups *groups, const int64_t *ids,
                                      bool *done) {
    *done = td_pool_sums(call) && x->rank == 1 && adders[x->dtype];
    if (!*done) return TD_OK;
    td_tensor *out = call->out;
    out->rank = 1;
    out->shape[0] = groups->count;
    TD_TRY(td_call_alloc(call, out));
    size_t size = td_dtype_size(x->dtype);
    TD_FOR_TILES(tile, (size_t)groups->count, call) {
        memset((char *)out->data + tile.first * size, 0, (tile.end - tile.first) * size);
    }
    TD_FOR_TILES(tile, (size_t)x->shape[0], call) {
        *done = adders[x->dtype](out->data, x->data, ids, tile);
        if (!*done) return TD_OK;
    }
    return TD_OK;
}

static td_status count_ids_from_each_row(td_call *call, const td_tensor *ids, const td_groups *groups) {
    for (int64_t row = 0; row < ids->batch; row++) {
        int64_t *items = (int64_t *)ids->data + ids->offsets[row], base = groups->offsets[row];
        size_t length = (size_t)td_sequence_length(ids, row);
        TD_FOR_TILES(tile, length, call) {
            for (size_t i = tile.first; i < tile.end; i++) items[i] -= base;
        }
        TD_TRY(td_call_progress(call, TD_SEQUENCE_NS + length));
    }
    return TD_OK;
}

static td_status group_pool_run(td_call *call) {
    td_tensor x, keys, grouped, *out = call->out;
    TD_TRY(td_call_sequences(call, X, &x));
    TD_TRY(td_call_flat_sequences(call, KEYS, &keys));
    TD_TRY(td_check_same_lengths(call, KEYS, &keys, &x));
    td_tensor ids = keys;
    ids.dtype = TD_INT64;
    TD_TRY(td_call_alloc(call, &ids));
    td_groups groups;
    TD_TRY(td_find_groups(call, &keys, call->output_count > GROUPS, &groups, ids.data));

    bool is_pooled;
    TD_TRY(td_call_charge(call, (uint64_t)x.shape[0], PLACE_NS));
    TD_TRY(try_summing_in_place(call, &x, &groups, ids.data, &is_pooled));
    if (!is_pooled) {
        TD_TRY(gather_groups(call, &x, &groups, ids.data, &grouped));
        TD_TRY(td_pool(call, &grouped));
    }
    out->ragged = true;
    out->batch = x.batch;
    out->offsets = groups.offsets;
    if (call->output_count > IDS) {
        TD_TRY(count_ids_from_each_row(call, &ids, &groups));
        out[IDS] = ids;
    }
    if (call->output_count <= GROUPS) return TD_OK;
    out[GROUPS] = keys;
    out[GROUPS].shape[0] = groups.count;
    out[GROUPS].offsets = groups.offsets;
    TD_TRY(td_call_alloc(call, &out[GROUPS]));
    return td_take_items_into(call, &out[GROUPS], &keys, groups.firsts);
}

const td_op td_op_sequence_group_pool = {
    .name = "SequenceGroupPool",
    .arithmetic = TD_WRAPS_IF_LARGE,
    .summary = "Reduces the items of each sequence that share a key.",
    .details = "Each group is pooled as SequencePool pools a row. Groups come in order of first appearance. "
               "SequenceGather of `output` and `ids` gives each item the result of its group.",
    .reference =
        "pandas' `groupby(keys, sort=False)` on each row, with `skip_nan` for its `skipna`. pandas compensates "
        "its sums, which changes last bits.",
    .example = "{\"inputs\":{\"x\":[[1.5,2.0,4.0],[],[3.0]],\"keys\":[[\"tea\",\"jam\",\"tea\"],[],[\"jam\"]]}}",
    .inputs = (const td_input_spec[]){{"x", "Sequences.", TD_ANY, TD_IN_RAGGED},
                                      {"keys", "Sequences with the lengths of `x`.", TD_INTEGERS | TD_ONLY(TD_STRING),
                                       TD_IN_RAGGED},
                                      TD_POOL_QUANTILE_INPUT,
                                      {0}},
    .args = td_group_pool_args,
    .outputs = (const td_output_spec[]){{"output", "Ragged, with an item for each group."},
                                        {"groups", "Their keys."},
                                        {"ids", "int64, with the lengths of `x`: the position of each item's group."},
                                        {0}},
    .text_cost = 1,
    .rows = {TD_ROWS_CHECKED, td_track_rows_and_setting},
    .infer = group_pool_infer,
    .run = group_pool_run,
};

#include "core/op/track.h"
#include "core/ops/sequence/items.h"
#include "core/ops/sequence/sorter.h"
#include "core/tensor/move.h"
#include "core/tensor/ragged_builder.h"

enum { X, WEIGHTS };
enum { OUTPUT, COUNTS };

/* Adds the weight of each item of a tile to the sum of its group. */
typedef void add_weights(void *sums, const void *weights, const int64_t *groups, td_tile tile);

#define DEFINE_ADD_INTEGERS(name, ...)                                                                                 \
    static void add_##name(void *sums, const void *weights, const int64_t *groups, td_tile tile) {                     \
        for (size_t i = tile.first; i < tile.end; i++) {                                                               \
            td_stored_##name *sum = (td_stored_##name *)sums + groups[i];                                              \
            (void)__builtin_add_overflow(*sum, ((const td_stored_##name *)weights)[i], sum); /* wraps */               \
        }                                                                                                              \
    }
#define DEFINE_ADD_FLOATS(name, ...)                                                                                   \
    static void add_##name(void *sums, const void *weights, const int64_t *groups, td_tile tile) {                     \
        for (size_t i = tile.first; i < tile.end; i++) {                                                               \
            td_stored_##name *sum = (td_stored_##name *)sums + groups[i];                                              \
            *sum = td_store_##name(td_load_##name(*sum) + td_load_##name(((const td_stored_##name *)weights)[i]));     \
        }                                                                                                              \
    }
TD_FOR_INTEGERS(DEFINE_ADD_INTEGERS, )
TD_FOR_FLOATS(DEFINE_ADD_FLOATS, )
static add_weights *const adders[TD_DTYPE_COUNT] = {TD_FOR_NUMBERS(TD_BY_DTYPE, add)};

static td_status sequence_count_infer(td_call *call) {
    const td_tensor *x = call->in[X], *weights = call->in[WEIGHTS];
    call->out[OUTPUT] = td_flat_sequences_type(x, x->dtype);
    call->out[COUNTS] = td_flat_sequences_type(x, weights ? weights->dtype : TD_INT64);
    TD_TRY(td_infer_flat_sequences(call, X));
    return weights ? td_infer_flat_sequences(call, WEIGHTS) : TD_OK;
}

/* A group is the equal items of one sequence, and they are numbered as the output lists them. This sets the group of
 * each item, and the position of an item of each group. */
static td_status find_groups(td_sorter *sorter, td_ragged_builder *rows, int64_t *groups, int64_t *members) {
    const td_tensor *x = sorter->x;
    int64_t group = -1;
    for (int64_t row = 0; row < x->batch; row++) {
        int64_t group_before = group;
        TD_TRY(td_sorter_sort(sorter, row));
        TD_FOR_TILES(tile, (size_t)td_sequence_length(x, row), sorter->call) {
            for (size_t i = tile.first; i < tile.end; i++) {
                int64_t position = sorter->entries[i].position;
                group += !td_sorter_repeats(sorter, i);
                groups[position] = group;
                members[group] = position;
            }
        }
        td_ragged_declare_row(rows, (uint64_t)(group - group_before));
    }
    return TD_OK;
}

static td_status write_counts(td_call *call, const int64_t *groups, size_t items) {
    const td_tensor *weights = call->in[WEIGHTS];
    td_tensor *counts = &call->out[COUNTS];
    td_dtype dtype = counts->dtype;
    *counts = call->out[OUTPUT];
    counts->dtype = dtype;
    TD_TRY(td_call_alloc(call, counts));
    TD_TRY(td_move_fill(counts->data, &(char){0}, 1, td_tensor_bytes(counts), call->arena, call->err));
    TD_FOR_TILES(tile, items, call) {
        if (weights)
            adders[dtype](counts->data, weights->data, groups, tile);
        else
            for (size_t i = tile.first; i < tile.end; i++) ((int64_t *)counts->data)[groups[i]]++;
    }
    return TD_OK;
}

static td_status sequence_count_run(td_call *call) {
    td_tensor x, weights;
    TD_TRY(td_call_flat_sequences(call, X, &x));
    if (call->in[WEIGHTS]) {
        TD_TRY(td_call_flat_sequences(call, WEIGHTS, &weights));
        TD_TRY(td_check_same_lengths(call, WEIGHTS, &weights, &x));
    }
    td_sorter sorter;
    TD_TRY(td_sorter_start(&sorter, call, &x, false));
    size_t items = (size_t)x.shape[0];
    int64_t *groups = td_arena_alloc(call->arena, items, 2 * sizeof *groups, call->err);
    if (!groups) return td_failure(call->err);
    int64_t *members = groups + items;

    td_ragged_builder rows;
    TD_TRY(td_ragged_start_like(&rows, &x, call->arena, call->err));
    TD_TRY(find_groups(&sorter, &rows, groups, members));
    TD_TRY(td_ragged_allocate(&rows, &call->out[OUTPUT]));
    TD_TRY(td_take_items(call, &x, members));
    return call->output_count > COUNTS ? write_counts(call, groups, items) : TD_OK;
}

const td_op td_op_sequence_count = {
    .name = "SequenceCount",
    .arithmetic = TD_WRAPS_IF_LARGE,
    .summary = "Gives the distinct values of each sequence, and how often each occurs.",
    .details = "The two outputs are the rows of a CSR matrix. Weights are summed left to right in their own dtype, and "
               "integers wrap. A value whose weights sum to 0 stays.",
    .reference = "`numpy.unique(row, return_counts=True)`; with weights, `numpy.add.at`, bit for bit.",
    .example = "{\"inputs\":{\"x\":[[9,7,9],[],[7]]}}",
    .inputs = (const td_input_spec[]){{"x", "Sequences of single values.", TD_INTEGERS, TD_IN_RAGGED},
                                      {"weights", "Sequences with the lengths of `x`; 1 for each item if absent.",
                                       TD_NUMBERS, TD_IN_OPTIONAL | TD_IN_RAGGED},
                                      {0}},
    .outputs = (const td_output_spec[]){{"output", "Ragged: the distinct values, rising."},
                                        {"counts", "With the same lengths: int64, or in the dtype of `weights`."},
                                        {0}},
    .rows = {TD_ROWS_CHECKED, td_track_rows},
    .infer = sequence_count_infer,
    .run = sequence_count_run,
};

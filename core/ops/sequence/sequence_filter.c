#include "core/op/track.h"
#include "core/ops/sequence/items.h"
#include "core/tensor/ragged_builder.h"

enum { X, CONDITION };

static td_status sequence_filter_infer(td_call *call) {
    TD_TRY(td_infer_picked_items(call));
    return td_infer_flat_sequences(call, CONDITION);
}

/* Every position is written, and only a kept one is moved past, so there is no branch to mispredict. */
static td_status find_kept(td_call *call, const td_tensor *condition, td_ragged_builder *rows, int64_t *positions) {
    const uint8_t *keeps = condition->data;
    for (int64_t row = 0; row < condition->batch; row++) {
        size_t start = (size_t)condition->offsets[row], length = (size_t)td_sequence_length(condition, row), kept = 0;
        TD_FOR_TILES(tile, length, call) {
            for (size_t i = start + tile.first; i < start + tile.end; i++) {
                positions[kept] = (int64_t)i;
                kept += keeps[i];
            }
        }
        positions += kept;
        td_ragged_declare_row(rows, kept);
        TD_TRY(td_call_progress(call, TD_SEQUENCE_NS + length));
    }
    return TD_OK;
}

static td_status sequence_filter_run(td_call *call) {
    td_tensor x, condition;
    TD_TRY(td_call_sequences(call, X, &x));
    TD_TRY(td_call_flat_sequences(call, CONDITION, &condition));
    TD_TRY(td_check_same_lengths(call, CONDITION, &condition, &x));
    TD_TRY(td_call_charge(call, (uint64_t)x.batch, TD_SEQUENCE_NS));
    int64_t *positions = td_arena_alloc(call->arena, (size_t)x.shape[0], sizeof *positions, call->err);
    if (!positions) return td_failure(call->err);

    td_ragged_builder rows;
    TD_TRY(td_ragged_start_like(&rows, &x, call->arena, call->err));
    TD_TRY(find_kept(call, &condition, &rows, positions));
    TD_TRY(td_ragged_allocate(&rows, call->out));
    return td_take_items(call, &x, positions);
}

const td_op td_op_sequence_filter = {
    .name = "SequenceFilter",
    .summary = "Keeps the items of each sequence where a condition is true.",
    .details = "Filter parallel lists by the same condition, and they stay parallel. A row whose length differs from "
               "its condition's is an error.",
    .reference = "NumPy's `row[condition]` for each row, as `tf.ragged.boolean_mask` does it.",
    .example = "{\"inputs\":{\"x\":[[7,8,9],[5]],\"condition\":[[true,false,true],[false]]}}",
    .inputs = (const td_input_spec[]){{"x", "Sequences.", TD_ANY, TD_IN_RAGGED},
                                      {"condition", "Sequences with the lengths of `x`.", TD_BOOLS, TD_IN_RAGGED},
                                      {0}},
    .outputs = (const td_output_spec[]){{"output", "Ragged, in the dtype of `x`."}, {0}},
    .rows = {TD_ROWS_CHECKED, td_track_rows},
    .infer = sequence_filter_infer,
    .run = sequence_filter_run,
};

#include "core/op/track.h"
#include "core/ops/sequence/items.h"

#include <inttypes.h>

enum { X, INDICES };

static td_status sequence_gather_infer(td_call *call) {
    TD_TRY(td_infer_picked_items(call));
    return td_infer_flat_sequences(call, INDICES);
}

static td_status refuse_index(td_call *call, size_t i, int64_t length) {
    return td_fail_element(call, INDICES, i, "is out of range for a length of %" PRId64, length);
}

static td_status find_positions(td_call *call, const td_tensor *x, const td_tensor *indices, int64_t *positions) {
    for (int64_t row = 0; row < x->batch; row++) {
        int64_t start = x->offsets[row], length = td_sequence_length(x, row);
        size_t first = (size_t)indices->offsets[row], count = (size_t)td_sequence_length(indices, row);
        TD_FOR_TILES(tile, count, call) {
            for (size_t i = first + tile.first; i < first + tile.end; i++) {
                int64_t index = td_index_at(indices, i);
                if (index < -length || index >= length) return refuse_index(call, i, length);
                positions[i] = start + (index < 0 ? index + length : index);
            }
        }
        TD_TRY(td_call_progress(call, TD_SEQUENCE_NS + count));
    }
    return TD_OK;
}

static td_status sequence_gather_run(td_call *call) {
    td_tensor x, indices, *out = call->out;
    TD_TRY(td_call_sequences(call, X, &x));
    TD_TRY(td_call_flat_sequences(call, INDICES, &indices));
    TD_TRY(td_check_same_batch(call, INDICES, &indices, &x));
    TD_TRY(td_call_charge(call, (uint64_t)x.batch, TD_SEQUENCE_NS));
    int64_t *positions = td_arena_alloc(call->arena, (size_t)indices.shape[0], sizeof *positions, call->err);
    if (!positions) return td_failure(call->err);
    TD_TRY(find_positions(call, &x, &indices, positions));

    *out = x;
    out->shape[0] = indices.shape[0];
    out->offsets = indices.offsets;
    TD_TRY(td_call_alloc(call, out));
    return td_take_items(call, &x, positions);
}

const td_op td_op_sequence_gather = {
    .name = "SequenceGather",
    .summary = "Picks items of each sequence by their positions in it.",
    .details = "A negative position counts from the end of its row, and one that is out of range is an error. With the "
               "positions from SequenceArgSort, it puts parallel lists in one order.",
    .reference = "NumPy's `row[indices]` for each row.",
    .example = "{\"inputs\":{\"x\":[[7,8,9],[5]],\"indices\":[[-1,0],[0]]}}",
    .inputs = (const td_input_spec[]){{"x", "Sequences.", TD_ANY, TD_IN_RAGGED | TD_IN_TABLE},
                                      {"indices", "A sequence of positions for each row.", TD_INTEGERS, TD_IN_RAGGED},
                                      {0}},
    .outputs = (const td_output_spec[]){{"output", "Ragged, with the lengths of `indices`."}, {0}},
    .rows = {TD_ROWS_CHECKED, td_track_rows},
    .infer = sequence_gather_infer,
    .run = sequence_gather_run,
};

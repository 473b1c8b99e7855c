#include "core/ops/sequence/items.h"
#include "core/tensor/ragged_builder.h"

enum { X };

static td_status sequence_range_infer(td_call *call) {
    *call->out = td_type(TD_INT64, 1, true);
    call->out->batch = td_type_of(call->in[X]).shape[0];
    return TD_OK;
}

static td_status sequence_range_run(td_call *call) {
    const td_tensor *x = call->in[X];
    td_tensor *out = call->out;
    TD_TRY(td_call_charge(call, (uint64_t)x->shape[0], TD_SEQUENCE_NS));
    td_ragged_builder rows;
    TD_TRY(td_ragged_start(&rows, TD_INT64, x->shape[0], call->arena, call->err));
    TD_FOR_TILES(tile, (size_t)x->shape[0], call) {
        for (size_t row = tile.first; row < tile.end; row++) {
            int64_t length = td_index_at(x, row);
            if (length < 0) return td_fail_element(call, X, row, "is negative, so it cannot be a length");
            td_ragged_declare_row(&rows, (uint64_t)length);
        }
    }
    TD_TRY(td_ragged_allocate(&rows, out));
    for (int64_t row = 0; row < out->batch; row++) {
        int64_t *items = (int64_t *)out->data + out->offsets[row];
        size_t length = (size_t)td_sequence_length(out, row);
        TD_FOR_TILES(tile, length, call) {
            for (size_t i = tile.first; i < tile.end; i++) items[i] = (int64_t)i;
        }
        TD_TRY(td_call_progress(call, TD_SEQUENCE_NS + length));
    }
    return TD_OK;
}

const td_op td_op_sequence_range = {
    .name = "SequenceRange",
    .summary = "Counts from 0 up to each length.",
    .details = "After SequenceLength, it gives each item its position. A negative length is an error.",
    .reference = "`numpy.arange` for each row, as `tf.ragged.range` does it.",
    .example = "{\"inputs\":{\"x\":[3,0,1]}}",
    .inputs = (const td_input_spec[]){{"x", "A length for each row.", TD_INTEGERS, TD_IN_LIST, TD_RANK(1)}, {0}},
    .outputs = (const td_output_spec[]){{"output", "Ragged int64: 0 to x - 1."}, {0}},
    .rows = {TD_ROWS_CHECKED, td_track_rows},
    .infer = sequence_range_infer,
    .run = sequence_range_run,
};

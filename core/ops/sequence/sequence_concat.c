#include "core/op/track.h"
#include "core/ops/sequence/items.h"
#include "core/tensor/move.h"
#include "core/tensor/ragged_builder.h"

static td_status sequence_concat_infer(td_call *call) {
    TD_TRY(td_infer_picked_items(call));
    for (size_t i = 1; i < call->input_count; i++) {
        int rank, first_rank = call->out->rank;
        TD_TRY(td_infer_sequences(call, i, &rank));
        if (rank != first_rank && rank != TD_UNKNOWN_RANK && first_rank != TD_UNKNOWN_RANK)
            return td_fail_input(call, i, TD_ERR_SHAPE, "the items of x%zu have rank %d, but those of x0 have rank %d",
                                 i, rank - 1, first_rank - 1);
    }
    return TD_OK;
}

static td_status check_input(td_call *call, const td_tensor *inputs, size_t i) {
    TD_TRY(td_check_same_batch(call, i, &inputs[i], inputs));
    td_tensor expected = inputs[0];
    expected.shape[0] = inputs[i].shape[0];
    if (td_same_shape(&inputs[i], &expected)) return TD_OK;
    return td_fail_input(call, i, TD_ERR_SHAPE, "x%zu has shape %s but x0 has shape %s; only the lengths may differ", i,
                         td_shape_text(call->in[i]).text, td_shape_text(call->in[0]).text);
}

static td_status allocate_joined(td_call *call, const td_tensor *inputs) {
    td_ragged_builder rows;
    TD_TRY(td_ragged_start_like(&rows, inputs, call->arena, call->err));
    for (int64_t row = 0; row < inputs->batch; row++) {
        uint64_t length = 0;
        for (size_t i = 0; i < call->input_count; i++)
            length = td_size_add(length, (uint64_t)td_sequence_length(&inputs[i], row));
        td_ragged_declare_row(&rows, length);
        TD_TRY(td_call_progress(call, call->input_count));
    }
    return td_ragged_allocate(&rows, call->out);
}

static td_status sequence_concat_run(td_call *call) {
    TD_NEW(td_tensor, inputs, call->input_count, call->arena, call->err);
    for (size_t i = 0; i < call->input_count; i++) {
        TD_TRY(td_call_sequences(call, i, &inputs[i]));
        TD_TRY(check_input(call, inputs, i));
    }
    TD_TRY(td_call_charge(call, (uint64_t)inputs->batch, call->input_count * TD_SEQUENCE_NS));
    TD_TRY(allocate_joined(call, inputs));

    char *dst = call->out->data;
    size_t item_bytes = td_row_bytes(inputs);
    for (int64_t row = 0; row < inputs->batch; row++) {
        for (size_t i = 0; i < call->input_count; i++) {
            size_t size = (size_t)td_sequence_length(&inputs[i], row) * item_bytes;
            TD_TRY(td_move_bytes(dst, td_ragged_row(&inputs[i], row), size, call->arena, call->err));
            dst += size;
        }
        TD_TRY(td_call_progress(call, call->input_count * TD_SEQUENCE_NS));
    }
    return TD_OK;
}

const td_op td_op_sequence_concat = {
    .name = "SequenceConcat",
    .summary = "Joins the inputs' sequences, row by row.",
    .details = "The inputs have one dtype, one number of rows and one shape of item. A dense `[B,1]` adds an item to "
               "each row.",
    .reference = "`numpy.concatenate` of each row's sequences.",
    .example = "{\"inputs\":{\"x0\":[[7,8],[]],\"x1\":[[1],[2]]}}",
    .inputs = (const td_input_spec[]){{"x", "Sequences.", TD_ANY, TD_IN_VARIADIC | TD_IN_SHARED | TD_IN_RAGGED}, {0}},
    .outputs = (const td_output_spec[]){{"output", "Ragged, in the inputs' dtype."}, {0}},
    .rows = {TD_ROWS_CHECKED, td_track_rows},
    .infer = sequence_concat_infer,
    .run = sequence_concat_run,
};

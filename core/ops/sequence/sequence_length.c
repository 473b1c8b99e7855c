#include "core/op/track.h"
#include "core/ops/sequence/items.h"

enum { X };

static td_status sequence_length_infer(td_call *call) {
    int rank;
    *call->out = td_type(TD_INT64, 1, false);
    call->out->shape[0] = td_sequences_type(call->in[X]).batch;
    return td_infer_sequences(call, X, &rank);
}

static td_status sequence_length_run(td_call *call) {
    td_tensor x;
    TD_TRY(td_call_sequences(call, X, &x));
    return td_lengths_of(&x, call->out, call->arena, call->err);
}

const td_op td_op_sequence_length = {
    .name = "SequenceLength",
    .summary = "Counts the items of each sequence.",
    .details = "A dense `[B,L,...]` gives L for every row.",
    .reference = "Python's `len` of each row.",
    .example = "{\"inputs\":{\"x\":[[7,8,9],[],[5]]}}",
    .inputs = (const td_input_spec[]){{"x", "Sequences.", TD_ANY, TD_IN_RAGGED | TD_IN_TABLE}, {0}},
    .outputs = (const td_output_spec[]){{"output", "int64 `[B]`."}, {0}},
    .rows = {TD_ROWS_CHECKED, td_track_rows},
    .infer = sequence_length_infer,
    .run = sequence_length_run,
};

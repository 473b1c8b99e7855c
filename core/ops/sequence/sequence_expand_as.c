#include "core/op/sizes.h"
#include "core/op/track.h"
#include "core/tensor/move.h"
#include "core/tensor/ragged.h"

#include <inttypes.h>

enum { X, Y, LENGTHS };

static td_status expand_as_infer(td_call *call) {
    if (call->in[Y] && call->in[LENGTHS])
        return td_fail_input(call, LENGTHS, TD_ERR_ARG, "give y or lengths, not both");
    if (!call->in[Y] && !call->in[LENGTHS])
        return td_fail_input(call, X, TD_ERR_ARG, "SequenceExpandAs needs the input y or lengths; both are missing");
    call->out->ragged = true;
    call->out->batch = call->in[Y] ? td_sequences_type(call->in[Y]).batch : td_type_of(call->in[LENGTHS]).shape[0];
    call->out->shape[0] = TD_UNKNOWN_SIZE;
    return TD_OK;
}

static td_status expand_as_run(td_call *call) {
    const td_tensor *x = call->in[X];
    td_tensor *out = call->out;
    td_tensor y = {0}; /* only its lengths are used */
    size_t pattern = call->in[Y] ? Y : LENGTHS;
    if (pattern == Y)
        TD_TRY(td_call_sequences(call, Y, &y));
    else
        TD_TRY(td_offsets_from_lengths(&y, &y.shape[0], call->in[LENGTHS], call->input_places[LENGTHS], call->arena,
                                       call->err));
    if (x->rank == 0) return td_fail_input(call, X, TD_ERR_SHAPE, "x is a scalar, with no rows to repeat");
    if (x->shape[0] != y.batch)
        return td_fail_input(call, pattern, TD_ERR_SHAPE, "x has %" PRId64 " rows but %s has %" PRId64 " %s",
                             x->shape[0], call->op->inputs[pattern].name, y.batch,
                             pattern == Y ? "sequences" : "items");
    *out = *x;
    out->shape[0] = y.shape[0];
    out->ragged = true;
    out->batch = y.batch;
    out->offsets = y.offsets;
    TD_TRY(td_call_alloc(call, out));
    td_sequences sequences = td_sequences_of(out);
    return td_move_repeated(out->data, x->data, &sequences, call->arena, call->err);
}

const td_op td_op_sequence_expand_as = {
    .name = "SequenceExpandAs",
    .summary = "Repeats each row as many times as its sequence is long.",
    .details = "Give `y` or `lengths`; the values of `y` are not read. `x` needs one row for each sequence, and an "
               "empty sequence drops its row.",
    .reference = "`numpy.repeat` (which also broadcasts one length). It follows Paddle `sequence_expand_as` and Caffe2 "
                 "`LengthsTile`, which the tests do not run.",
    .example = "{\"inputs\":{\"x\":[7,8,9],\"y\":[[0,0],[],[0,0,0]]}}",
    .inputs = (const td_input_spec[]){{"x", "One row for each sequence.", TD_ANY},
                                      {"y", "Sequences whose lengths to follow.", TD_ANY,
                                       TD_IN_OPTIONAL | TD_IN_RAGGED | TD_IN_TABLE},
                                      {"lengths", "The lengths themselves.", TD_INTEGERS, TD_IN_OPTIONAL | TD_IN_LIST},
                                      {0}},
    .outputs = (const td_output_spec[]){{"output", "Ragged, with the lengths of `y`."}, {0}},
    .rows = {TD_ROWS_CHECKED, td_track_rows},
    .infer = expand_as_infer,
    .run = expand_as_run,
};

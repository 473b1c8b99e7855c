/* Softmax, LogSoftmax and SequenceSoftmax, which differ in where their lines lie. */
#include "core/op/sizes.h"
#include "core/op/track.h"
#include "core/op/vector_rows.h"
#include "core/ops/reduce/softmax_lines.h"
#include "core/ops/sequence/sequences.h"

enum { X };
enum { AXIS };

/* Sets *axis, unless the rank of x is unknown. */
static td_status resolve_axis(td_call *call, int *axis) {
    const td_arg *given = &call->args[AXIS];
    TD_TRY(td_call_check_dense_axis(call, given->integer, "SequenceSoftmax"));
    if (call->in[X]->rank == TD_UNKNOWN_RANK) return TD_OK;
    return td_call_axis(call, given->place, given->integer, call->in[X]->rank, axis);
}

static td_status softmax_infer(td_call *call) {
    return resolve_axis(call, &(int){0});
}

static td_status run_along_axis(td_call *call, bool gives_log) {
    const td_tensor *x = call->in[X];
    int axis = 0;
    TD_TRY(resolve_axis(call, &axis));
    td_segments lines = {
        .count = td_extent(x, 0, axis), .length = (size_t)x->shape[axis], .width = td_extent(x, axis + 1, x->rank)};
    return td_call_softmax(call, x, lines, gives_log);
}

static td_status softmax_run(td_call *call) {
    return run_along_axis(call, false);
}

static td_status log_softmax_run(td_call *call) {
    return run_along_axis(call, true);
}

static td_status softmax_check_rows(td_track *track) {
    return td_track_along(track, &(td_axis_list){1, {track->call->args[AXIS].integer}}, false, "give another axis");
}

#define DETAILS                                                                                                        \
    "The greatest element is subtracted first, so no finite input overflows, and minus infinity masks an element. "    \
    "NaN, infinity, or nothing but minus infinity makes all that are taken together NaN."
#define WITHIN ", within 1e-9 in float64 and 1e-5 in float32"

static const td_input_spec inputs[] = {{"x", "The scores. " TD_VECTOR_ROWS_DETAILS, TD_FLOATS, TD_IN_RAGGED}, {0}};
static const td_arg_spec args[] = {
    {"axis", "The axis to work along; negative counts from the end.", TD_ARG_INTEGER, .fallback = -1}, {0}};
static const td_output_spec outputs[] = {{"output", "Like `x`."}, {0}};

const td_op td_op_softmax = {
    .name = "Softmax",
    .summary = "Turns scores into shares that sum to 1 along an axis.",
    .details = DETAILS,
    .reference = "ONNX `Softmax` and `scipy.special.softmax`" WITHIN ".",
    .example = "{\"inputs\":{\"x\":[[1.0,2.0,3.0],[0.5,0.5,0.5]]}}",
    .inputs = inputs,
    .args = args,
    .outputs = outputs,
    .approximate = true,
    .cost = TD_SOFTMAX_COST,
    .rows = {TD_ROWS_CHECKED, softmax_check_rows},
    .infer = softmax_infer,
    .run = softmax_run,
};

const td_op td_op_log_softmax = {
    .name = "LogSoftmax",
    .summary = "Gives the logarithm of Softmax.",
    .details = "It stays accurate near 0 and far below it, where Softmax and Log do not. " DETAILS,
    .reference = "ONNX `LogSoftmax` and `scipy.special.log_softmax`" WITHIN ". Near 0 they lose digits, and beside "
                 "infinity SciPy gives minus infinity.",
    .example = "{\"inputs\":{\"x\":[[1.0,2.0,3.0],[0.5,0.5,0.5]]}}",
    .inputs = inputs,
    .args = args,
    .outputs = outputs,
    .approximate = true,
    .cost = TD_SOFTMAX_COST,
    .rows = {TD_ROWS_CHECKED, softmax_check_rows},
    .infer = softmax_infer,
    .run = log_softmax_run,
};

static td_status sequence_softmax_infer(td_call *call) {
    TD_TRY(td_infer_sequences(call, X, &(int){0}));
    *call->out = td_sequences_type(call->in[X]);
    return TD_OK;
}

static td_status sequence_softmax_run(td_call *call) {
    td_tensor x;
    TD_TRY(td_call_sequences(call, X, &x));
    td_segments lines = {.count = (size_t)x.batch, .offsets = x.offsets, .width = td_extent(&x, 1, x.rank)};
    return td_call_softmax(call, &x, lines, false);
}

const td_op td_op_sequence_softmax = {
    .name = "SequenceSoftmax",
    .summary = "Turns each sequence's scores into shares that sum to 1.",
    .details = DETAILS " Rows of vectors are taken element by element.",
    .reference = "`scipy.special.softmax` of each row" WITHIN ". It follows Paddle `sequence_softmax`, which the tests "
                 "do not run.",
    .example = "{\"inputs\":{\"x\":[[1.0,2.0,3.0],[],[0.5]]}}",
    .inputs = (const td_input_spec[]){{"x", "Sequences of scores.", TD_FLOATS, TD_IN_RAGGED}, {0}},
    .outputs = (const td_output_spec[]){{"output", "Ragged, with the lengths of `x`."}, {0}},
    .approximate = true,
    .cost = TD_SOFTMAX_COST,
    .rows = {TD_ROWS_CHECKED, td_track_rows},
    .infer = sequence_softmax_infer,
    .run = sequence_softmax_run,
};

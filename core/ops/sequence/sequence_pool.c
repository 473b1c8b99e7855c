#include "core/op/reduction.h"
#include "core/op/sizes.h"
#include "core/op/track.h"
#include "core/ops/sequence/sequences.h"

enum { X };
enum { MODE, EMPTY_VALUE };

static const char *const modes[] = {[TD_REDUCE_SUM] = "sum", [TD_REDUCE_MEAN] = "mean", [TD_REDUCE_SQRTN] = "sqrtn",
                                    [TD_REDUCE_MAX] = "max", [TD_REDUCE_MIN] = "min",   NULL};

static td_status sequence_pool_infer(td_call *call) {
    int64_t mode = call->args[MODE].integer;
    td_dtype dtype = call->in[X]->dtype;
    if ((mode == TD_REDUCE_MEAN || mode == TD_REDUCE_SQRTN) && !td_dtype_in(dtype, TD_FLOATS))
        return td_fail_input(call, X, TD_ERR_DTYPE,
                             "x is %s, but mode \"%s\" needs floats; declare a float dtype, or Cast it",
                             td_dtype_name(dtype), modes[mode]);
    *call->out = td_sequences_type(call->in[X]);
    call->out->shape[0] = call->out->batch;
    call->out->ragged = false;
    return td_infer_sequences(call, X, &call->out->rank);
}

static td_status sequence_pool_run(td_call *call) {
    td_tensor x, *out = call->out;
    TD_TRY(td_call_sequences(call, X, &x));
    out->rank = x.rank;
    memcpy(out->shape, x.shape, sizeof x.shape);
    out->shape[0] = x.batch;
    TD_TRY(td_call_alloc(call, out));

    static const int64_t zero = 0;
    const td_arg *empty = &call->args[EMPTY_VALUE];
    return td_call_reduce(call, out, &x,
                          (td_reduction){.reducer = (td_reducer)call->args[MODE].integer,
                                         .segments = (size_t)x.batch,
                                         .offsets = x.offsets,
                                         .width = td_extent(&x, 1, x.rank),
                                         .empty = empty->given ? empty->tensor.data : &zero});
}

const td_op td_op_sequence_pool = {
    .name = "SequencePool",
    .arithmetic = TD_WRAPS_IF_LARGE,
    .summary = "Reduces each sequence to one item.",
    .details = "Sums run left to right in the dtype of `x`, and integers wrap; float16 runs in float32 and is rounded "
               "once, at the end. `mean` and `sqrtn` then divide by the "
               "length or its square root, and need floats. `max` and `min` propagate NaN.",
    .reference = "`tf.math.unsorted_segment_sum`, `_mean` and `_sqrt_n`. For an empty row "
                 "TensorFlow's ragged reductions give NaN (mean) or the dtype's extreme (max, min): set `empty_value`. "
                 "A dense `reduce_sum` adds in another order and Caffe2 `LengthsMean` multiplies by 1/n, which change "
                 "last bits. TensorFlow sums float16 in float16, where the mean of 3,000 ones is 0.68; here it is 1.",
    .example = "{\"args\":{\"mode\":\"mean\"},\"inputs\":{\"x\":[[1.0,2.0],[4.0],[]]}}",
    .inputs = (const td_input_spec[]){{"x", "Sequences.", TD_NUMBERS, TD_IN_RAGGED}, {0}},
    .args = (const td_arg_spec[]){{"mode", "How to reduce.", TD_ARG_CHOICE, .choices = modes},
                                  {"empty_value", "What an empty sequence gives; 0 if absent.", TD_ARG_ELEMENT,
                                   TD_ARG_OPTIONAL},
                                  {0}},
    .outputs = (const td_output_spec[]){{"output", "Dense `[B,...]` in the dtype of `x`."}, {0}},
    .rows = {TD_ROWS_CHECKED, td_track_rows},
    .infer = sequence_pool_infer,
    .run = sequence_pool_run,
};

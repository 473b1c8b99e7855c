#include "core/ops/sequence/items.h"
#include "core/ops/sequence/pooling.h"

enum { X };

static td_status sequence_pool_infer(td_call *call) {
    *call->out = td_sequences_type(call->in[X]);
    call->out->shape[0] = call->out->batch;
    call->out->ragged = false;
    TD_TRY(td_pool_infer(call));
    return td_infer_sequences(call, X, &call->out->rank);
}

static td_status sequence_pool_run(td_call *call) {
    td_tensor x;
    TD_TRY(td_call_sequences(call, X, &x));
    return td_pool(call, &x);
}

const td_op td_op_sequence_pool = {
    .name = "SequencePool",
    .arithmetic = TD_WRAPS_IF_LARGE,
    .summary = "Reduces each sequence to one item.",
    .details =
        "Rows of vectors pool element by element. Sums run left to right in the dtype of `x`, and integers wrap; "
        "float16 runs in float32 and is rounded once, at the end. `mean` and `sqrtn` then divide by the length or "
        "its square root. They need floats, as do `std`, `var`, `median` and `quantile`, which work in float64. "
        "Quantiles interpolate linearly, and no more items than `ddof` give NaN. `first`, `last` and `count` take "
        "every dtype. `argmax` and `argmin` take the first of a tie.\n\n"
        "A NaN gives NaN, or its position, but is an item like any other to `first`, `last` and `count`. With "
        "`skip_nan` it is left out, though positions still count it, and a row of only NaNs is empty.",
    .reference =
        "`tf.math.unsorted_segment_sum`, `_mean` and `_sqrt_n`. For an empty row "
        "TensorFlow's ragged reductions give NaN (mean) or the dtype's extreme (max, min): set `empty_value`. "
        "A dense `reduce_sum` adds in another order and Caffe2 `LengthsMean` multiplies by 1/n, which change "
        "last bits. TensorFlow sums float16 in float16, where the mean of 3,000 ones is 0.68; here it is 1. "
        "The other modes are pandas' on each row, with `skip_nan` for its `skipna`; statistics agree within 1e-9.",
    .example = "{\"args\":{\"mode\":\"mean\"},\"inputs\":{\"x\":[[1.0,2.0],[4.0],[]]}}",
    .inputs = (const td_input_spec[]){{"x", "Sequences.", TD_ANY, TD_IN_RAGGED}, TD_POOL_QUANTILE_INPUT, {0}},
    .args = td_pool_args,
    .outputs =
        (const td_output_spec[]){{"output", "Dense `[B,...]` in the dtype of `x`; int64 for counts and positions."},
                                 {0}},
    .rows = {TD_ROWS_CHECKED, td_track_rows_and_setting},
    .infer = sequence_pool_infer,
    .run = sequence_pool_run,
};

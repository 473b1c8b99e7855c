#include "core/op/join.h"
#include "core/op/track.h"
#include "core/ops/sequence/items.h"

#include <inttypes.h>

enum { X, VALUES };
enum { DEPTH };
enum { PLACE_NS = 3 };

static td_status sequence_to_dense_infer(td_call *call) {
    TD_TRY(td_infer_flat_sequences(call, X));
    TD_TRY(td_infer_flat_sequences(call, VALUES));
    *call->out = (td_tensor){.dtype = call->in[VALUES]->dtype,
                             .rank = 2,
                             .shape = {td_sequences_type(call->in[X]).batch, call->args[DEPTH].integer}};
    return TD_OK;
}

static td_marks sequence_to_dense_marks(const td_call *call) {
    (void)call;
    return TD_MARKS_VALUES;
}

static td_status refuse_position(td_call *call, size_t i, int64_t depth) {
    return td_fail_element(call, X, i, "is out of range for a depth of %" PRId64, depth);
}

/* Returns the first item whose position is out of range, or else items.end. `x` is a copy, which the stores
 * cannot change. */
TD_INLINE size_t place_items(char *row, int64_t depth, td_tensor x, const char *values, td_tile items, size_t size) {
    for (size_t i = items.first; i < items.end; i++) {
        int64_t position = x.dtype == TD_INT64 ? ((const int64_t *)x.data)[i] : td_index_at(&x, i);
        if (position < 0 || position >= depth) return i;
        memcpy(row + (size_t)position * size, values + i * size, size);
    }
    return items.end;
}

TD_INLINE td_status place_rows(td_call *call, td_tensor x, const char *values, size_t pitch, size_t size) {
    int64_t depth = call->args[DEPTH].integer;
    char *dst = call->out->data;
    for (int64_t row = 0; row < x.batch; row++, dst += pitch) {
        size_t first = (size_t)x.offsets[row], count = (size_t)td_sequence_length(&x, row);
        TD_FOR_TILES(tile, count, call) {
            td_tile items = {first + tile.first, first + tile.end};
            size_t stop = place_items(dst, depth, x, values, items, size);
            if (stop < items.end) return refuse_position(call, stop, depth);
        }
        TD_TRY(td_call_progress(call, TD_SEQUENCE_NS + count * PLACE_NS));
    }
    return TD_OK;
}

static td_status sequence_to_dense_run_joined(td_call *call, const td_join *join) {
    td_tensor x, values;
    TD_TRY(td_call_flat_sequences(call, X, &x));
    TD_TRY(td_call_flat_sequences(call, VALUES, &values));
    TD_TRY(td_check_same_lengths(call, VALUES, &values, &x));
    TD_TRY(td_call_charge(call, (uint64_t)x.batch, TD_SEQUENCE_NS));
    TD_TRY(td_call_charge(call, td_tensor_count(&x), PLACE_NS));

    size_t pitch;
    TD_TRY(td_call_zeros(call, join, x.batch, call->args[DEPTH].integer, &pitch));
    switch (td_dtype_size(values.dtype)) {
    case 1: return place_rows(call, x, values.data, pitch, 1);
    case 2: return place_rows(call, x, values.data, pitch, 2);
    case 4: return place_rows(call, x, values.data, pitch, 4);
    default: return place_rows(call, x, values.data, pitch, 8);
    }
}

static td_status sequence_to_dense_run(td_call *call) {
    return sequence_to_dense_run_joined(call, NULL);
}

const td_op td_op_sequence_to_dense = {
    .name = "SequenceToDense",
    .summary = "Puts the values of each sequence at their positions in a row of zeros.",
    .details = "It makes sparse rows dense. A repeated position takes its last value. A position that is negative, or "
               "`depth` or more, is an error, and so is a row whose two lengths differ.",
    .reference = "NumPy's `row = zeros(depth); row[x] = values` for each row, bit for bit.",
    .example = "{\"args\":{\"depth\":4},\"inputs\":{\"x\":[[0,2],[3],[]],\"values\":[[0.5,2],[7],[]]}}",
    .inputs =
        (const td_input_spec[]){{"x", "A sequence of positions for each row.", TD_INTEGERS, TD_IN_RAGGED},
                                {"values", "Sequences with the lengths of `x`.", TD_NUMBERS | TD_BOOLS, TD_IN_RAGGED},
                                {0}},
    .args =
        (const td_arg_spec[]){
            {"depth", "How many columns there are.", TD_ARG_INTEGER, TD_ARG_REQUIRED, .min = 0, .max = INT64_MAX}, {0}},
    .outputs = (const td_output_spec[]){{"output", "`[B,depth]`, in the dtype of `values`."}, {0}},
    .rows = {TD_ROWS_CHECKED, td_track_rows},
    .infer = sequence_to_dense_infer,
    .marks = sequence_to_dense_marks,
    .run = sequence_to_dense_run,
    .run_joined = sequence_to_dense_run_joined,
};

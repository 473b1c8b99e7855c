#include "core/ops/sequence/items.h"
#include "core/tensor/move.h"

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

static td_status refuse_position(td_call *call, size_t i, int64_t depth) {
    return td_fail_element(call, X, i, td_phrase_of("is out of range for a depth of %" PRId64, depth).text);
}

static td_status place_row(td_call *call, const td_tensor *x, const td_tensor *values, int64_t row) {
    int64_t depth = call->args[DEPTH].integer;
    size_t first = (size_t)x->offsets[row], count = (size_t)td_sequence_length(x, row);
    size_t size = td_dtype_size(values->dtype);
    char *dst = (char *)call->out->data + (size_t)row * (size_t)depth * size;
    const char *src = values->data;
    TD_FOR_TILES(tile, count, call) {
        for (size_t i = first + tile.first; i < first + tile.end; i++) {
            int64_t position = td_index_at(x, i);
            if (position < 0 || position >= depth) return refuse_position(call, i, depth);
            td_copy_item(dst + (size_t)position * size, src + i * size, size);
        }
    }
    return td_call_progress(call, TD_SEQUENCE_NS + count * PLACE_NS);
}

static td_status sequence_to_dense_run(td_call *call) {
    td_tensor x, values, *out = call->out;
    TD_TRY(td_call_flat_sequences(call, X, &x));
    TD_TRY(td_call_flat_sequences(call, VALUES, &values));
    TD_TRY(td_check_same_lengths(call, VALUES, &values, &x));
    TD_TRY(td_call_charge(call, (uint64_t)x.batch, TD_SEQUENCE_NS));
    TD_TRY(td_call_charge(call, td_tensor_count(&x), PLACE_NS));

    *out = (td_tensor){.dtype = out->dtype, .rank = 2, .shape = {x.batch, call->args[DEPTH].integer}};
    TD_TRY(td_call_alloc(call, out));
    TD_TRY(td_move_fill(out->data, &(char){0}, 1, td_tensor_bytes(out), call->arena, call->err));
    for (int64_t row = 0; row < x.batch; row++) TD_TRY(place_row(call, &x, &values, row));
    return TD_OK;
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
    .infer = sequence_to_dense_infer,
    .check_rows = td_check_items_within_records,
    .run = sequence_to_dense_run,
};

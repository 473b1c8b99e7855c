#include "core/op/track.h"
#include "core/ops/sequence/items.h"
#include "core/ops/sequence/sorter.h"

enum { X };
enum { DESCENDING };

static td_status sequence_arg_sort_infer(td_call *call) {
    *call->out = td_flat_sequences_type(call->in[X], TD_INT64);
    return td_infer_flat_sequences(call, X);
}

static td_status sequence_arg_sort_run(td_call *call) {
    td_tensor x;
    td_sorter sorter;
    TD_TRY(td_call_flat_sequences(call, X, &x));
    TD_TRY(td_sorter_start(&sorter, call, &x, call->args[DESCENDING].integer));
    TD_TRY(td_call_alloc_like(call, &x));
    int64_t *positions = call->out->data;
    for (int64_t row = 0; row < x.batch; row++) {
        TD_TRY(td_sorter_sort(&sorter, row));
        int64_t start = x.offsets[row];
        TD_FOR_TILES(tile, (size_t)td_sequence_length(&x, row), call) {
            for (size_t i = tile.first; i < tile.end; i++) *positions++ = sorter.entries[i].position - start;
        }
    }
    return TD_OK;
}

const td_op td_op_sequence_arg_sort = {
    .name = "SequenceArgSort",
    .summary = "Gives the positions that would sort each sequence.",
    .details = "In both directions, equal items keep their order and NaN comes last. -0.0 equals 0.0, and strings are "
               "ordered by their bytes. SequenceGather applies the positions.",
    .reference = "The index of pandas' `sort_values(kind=\"stable\")` for each row.",
    .example = "{\"inputs\":{\"x\":[[30,10,20,10],[],[5]]}}",
    .inputs =
        (const td_input_spec[]){{"x", "Sequences of single values.", TD_NUMBERS | TD_ONLY(TD_STRING), TD_IN_RAGGED},
                                {0}},
    .args = (const td_arg_spec[]){{"descending", "Put the largest first.", TD_ARG_FLAG}, {0}},
    .outputs = (const td_output_spec[]){{"output", "Ragged int64, with the lengths of `x`."}, {0}},
    .rows = {TD_ROWS_CHECKED, td_track_rows},
    .infer = sequence_arg_sort_infer,
    .run = sequence_arg_sort_run,
};

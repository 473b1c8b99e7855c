#include "core/op/track.h"
#include "core/ops/sequence/items.h"
#include "core/ops/sequence/sorter.h"

enum { X };
enum { KEEP };
enum { FIRST, LAST };

static const char *const occurrences[] = {"first", "last", NULL};

static td_status sequence_distinct_infer(td_call *call) {
    *call->out = td_flat_sequences_type(call->in[X], TD_BOOL);
    return td_infer_flat_sequences(call, X);
}

/* The sort is stable, so equal items are side by side, from their first occurrence to their last. */
static td_status mark_kept(td_call *call, const td_sorter *sorter, size_t length) {
    uint8_t *kept = call->out->data;
    bool is_text = sorter->x->dtype == TD_STRING;
    bool keeps_last = call->args[KEEP].integer == LAST;
    TD_FOR_TILES(tile, length, call) {
        for (size_t i = tile.first; i < tile.end; i++) {
            int64_t position = sorter->entries[i].position;
            size_t later = keeps_last ? i + 1 : i; /* of the two neighbours that decide it */
            kept[position] = later == length || !td_sorter_repeats(sorter, later);
            if (is_text) TD_TRY(td_call_progress(call, ((const td_string *)sorter->x->data)[position].size));
        }
    }
    return TD_OK;
}

static td_status sequence_distinct_run(td_call *call) {
    td_tensor x;
    td_sorter sorter;
    TD_TRY(td_call_flat_sequences(call, X, &x));
    TD_TRY(td_sorter_start(&sorter, call, &x, false));
    TD_TRY(td_call_alloc_like(call, &x));
    for (int64_t row = 0; row < x.batch; row++) {
        TD_TRY(td_sorter_sort(&sorter, row));
        TD_TRY(mark_kept(call, &sorter, (size_t)td_sequence_length(&x, row)));
    }
    return TD_OK;
}

const td_op td_op_sequence_distinct = {
    .name = "SequenceDistinct",
    .summary = "Marks one occurrence of each value in each sequence.",
    .details = "Give the result to SequenceFilter, for `x` and for the lists that are parallel to it.",
    .reference = "pandas' `~duplicated(keep)` for each row.",
    .example = "{\"args\":{\"keep\":\"last\"},\"inputs\":{\"x\":[[7,8,7],[],[7]]}}",
    .inputs =
        (const td_input_spec[]){{"x", "Sequences of single values.", TD_INTEGERS | TD_ONLY(TD_STRING), TD_IN_RAGGED},
                                {0}},
    .args = (const td_arg_spec[]){{"keep", "Which occurrence is true.", TD_ARG_CHOICE, .choices = occurrences}, {0}},
    .outputs = (const td_output_spec[]){{"output", "Ragged bool, with the lengths of `x`."}, {0}},
    .rows = {TD_ROWS_CHECKED, td_track_rows},
    .infer = sequence_distinct_infer,
    .run = sequence_distinct_run,
};

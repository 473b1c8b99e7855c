#include "core/op/track.h"
#include "core/ops/text/joining.h"
#include "core/ops/text/ngram_range.h"
#include "core/tensor/ragged_builder.h"

enum { SEPARATOR = TD_MAX_N + 1 };

static td_status ngrams_infer(td_call *call) {
    TD_TRY(td_check_ngram_range(call));
    *call->out = td_type(TD_STRING, 1, true);
    return td_joining_infer(call, &call->out->batch);
}

/* Every n-gram is a view of the joined row, so the text is written once however long they are. */
static td_status write_row(td_call *call, const td_tensor *rows, int64_t row, const char *joined, size_t gap) {
    const td_string *items = (const td_string *)rows->data + rows->offsets[row];
    td_string *ngrams = (td_string *)call->out->data + call->out->offsets[row];
    size_t length = (size_t)td_sequence_length(rows, row), longest = (size_t)td_max_n(call);
    size_t first_size = 0; /* of the first n items, each with a separator after it */
    for (size_t n = 1; n <= length && n <= longest; n++) {
        first_size += items[n - 1].size + gap;
        if (n < (size_t)call->args[TD_MIN_N].integer) continue;
        size_t start = 0, end = first_size - gap, count = length - n + 1;
        TD_TRY(td_call_progress(call, count * sizeof *ngrams));
        *ngrams++ = (td_string){joined, end};
        TD_FOR_TILES(tile, count - 1, call) {
            for (size_t i = tile.first; i < tile.end; i++) {
                start += items[i].size + gap;
                end += gap + items[i + n].size;
                *ngrams++ = td_span(joined + start, joined + end);
            }
        }
    }
    return TD_OK;
}

static td_status ngrams_run(td_call *call) {
    td_tensor rows;
    TD_TRY(td_joining_rows(call, &rows));
    if (td_max_n(call) == 1) {
        *call->out = rows;
        return TD_OK;
    }
    size_t batch = (size_t)rows.batch;
    td_ragged_builder builder;
    TD_TRY(td_ragged_start(&builder, TD_STRING, rows.batch, call->arena, call->err));
    TD_FOR_TILES(tile, batch, call) {
        for (size_t row = tile.first; row < tile.end; row++) {
            int64_t length = td_sequence_length(&rows, (int64_t)row);
            td_ragged_declare_row(&builder, td_count_ngrams(length, call->args[TD_MIN_N].integer, td_max_n(call)));
        }
    }
    TD_TRY(td_ragged_allocate(&builder, call->out));
    TD_TRY(td_call_charge_elements(call, td_tensor_count(call->out)));

    td_string separator = td_text_arg(call, SEPARATOR, " ");
    td_string *joined = td_arena_alloc(call->arena, batch, sizeof *joined, call->err);
    if (!joined) return td_failure(call->err);
    TD_TRY(td_join_rows(call, &rows, separator, joined));
    TD_FOR_TILES(tile, batch, call) {
        for (size_t row = tile.first; row < tile.end; row++)
            TD_TRY(write_row(call, &rows, (int64_t)row, joined[row].bytes, separator.size));
    }
    return TD_OK;
}

const td_op td_op_ngrams = {
    .name = "NGrams",
    .summary = "Joins each run of neighbouring strings in a row.",
    .details = "All of a row's shortest n-grams come first, in order, and then the next length's. A row with fewer "
               "than `min_n` strings gives none.",
    .reference = "The word n-grams of scikit-learn's `CountVectorizer`, in its order.",
    .example = "{\"args\":{\"max_n\":2},\"inputs\":{\"x\":[[\"to\",\"be\",\"sure\"],[\"no\"]]}}",
    .inputs = (const td_input_spec[]){{"x", "Strings, ragged or `[B,K]`.", TD_ONLY(TD_STRING), TD_IN_RAGGED}, {0}},
    .args =
        (const td_arg_spec[]){
            {"min_n", "The fewest strings in an n-gram.", TD_ARG_INTEGER, .fallback = 1, .min = 1, .max = INT32_MAX},
            {"max_n", "The most; `min_n`, if absent.", TD_ARG_INTEGER, TD_ARG_OPTIONAL, .min = 1, .max = INT32_MAX},
            {"separator", "What goes between them; a space, if absent.", TD_ARG_TEXT, TD_ARG_OPTIONAL},
            {0}},
    .outputs = (const td_output_spec[]){{"output", "Ragged strings."}, {0}},
    .cost = 5,
    .rows = {TD_ROWS_CHECKED, td_track_rows},
    .infer = ngrams_infer,
    .run = ngrams_run,
};

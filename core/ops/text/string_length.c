#include "core/ops/text/characters.h"

enum { UNIT };
enum { CHARS, BYTES };

static td_status string_length_infer(td_call *call) {
    call->out->dtype = TD_INT64;
    return TD_OK;
}

static td_status string_length_run(td_call *call) {
    const td_tensor *x = call->in[0];
    TD_TRY(td_call_alloc_like(call, x));
    const td_string *strings = x->data;
    int64_t *lengths = call->out->data;
    bool in_characters = call->args[UNIT].integer == CHARS;
    TD_FOR_TILES_OF(tile, x, call) {
        for (size_t i = tile.first; i < tile.end; i++) {
            size_t length = strings[i].size;
            if (in_characters) TD_TRY(td_count_characters(call, i, &length));
            lengths[i] = (int64_t)length;
        }
    }
    return TD_OK;
}

const td_op td_op_string_length = {
    .name = "StringLength",
    .summary = "Counts the characters or bytes of each string.",
    .details =
        "A character is a code point, and to count them the text must be UTF-8. A ragged input keeps its lengths.",
    .reference = "Python's `len`, of a `str` or of its UTF-8.",
    .example = "{\"inputs\":{\"x\":[\"café\",\"\"]}}",
    .inputs = (const td_input_spec[]){{"x", "The strings.", TD_ONLY(TD_STRING), TD_IN_RAGGED}, {0}},
    .args = (const td_arg_spec[]){{"unit", "What to count.", TD_ARG_CHOICE, .fallback = CHARS,
                                   .choices = (const char *const[]){"chars", "bytes", NULL}},
                                  {0}},
    .outputs = (const td_output_spec[]){{"output", "int64, in the shape of `x`."}, {0}},
    .cost = 5,
    .rows = {TD_ROWS_APART},
    .infer = string_length_infer,
    .run = string_length_run,
};

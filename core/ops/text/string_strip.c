#include "core/op/tiles.h"

static td_status string_strip_run(td_call *call) {
    const td_tensor *x = call->in[0];
    TD_TRY(td_call_alloc_like(call, x));
    const td_string *strings = x->data;
    td_string *stripped = call->out->data;
    TD_FOR_TILES_OF(tile, x, call) {
        for (size_t i = tile.first; i < tile.end; i++) stripped[i] = td_trim(strings[i]);
    }
    return TD_OK;
}

const td_op td_op_string_strip = {
    .name = "StringStrip",
    .summary = "Removes white space from both ends of each string.",
    .details = "Only space, `\\t`, `\\n`, `\\v`, `\\f` and `\\r` are removed; U+00A0 and `\\x1c` stay. A ragged input "
               "keeps its lengths.",
    .reference = "`tf.strings.strip` and Python's `bytes.strip`; `str.strip` removes more.",
    .example = "{\"inputs\":{\"x\":[\" Private\",\"a b \"]}}",
    .inputs = (const td_input_spec[]){{"x", "The strings.", TD_ONLY(TD_STRING), TD_IN_RAGGED}, {0}},
    .outputs = (const td_output_spec[]){{"output", "Like `x`."}, {0}},
    .cost = 3,
    .rows = {TD_ROWS_APART},
    .run = string_strip_run,
};

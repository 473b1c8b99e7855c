#include "core/op/track.h"
#include "core/ops/text/joining.h"

enum { SEPARATOR };

static td_status string_join_infer(td_call *call) {
    *call->out = td_type(TD_STRING, 1, false);
    return td_joining_infer(call, &call->out->shape[0]);
}

static td_status string_join_run(td_call *call) {
    td_tensor rows;
    TD_TRY(td_joining_rows(call, &rows));
    *call->out = (td_tensor){.dtype = TD_STRING, .rank = 1, .shape = {rows.batch}};
    TD_TRY(td_call_alloc(call, call->out));
    return td_join_rows(call, &rows, td_text_arg(call, SEPARATOR, ""), call->out->data);
}

const td_op td_op_string_join = {
    .name = "StringJoin",
    .summary = "Joins each row's strings into one.",
    .details = "An empty row gives `\"\"`.",
    .reference = "Python's `str.join`.",
    .example = "{\"args\":{\"separator\":\", \"},\"inputs\":{\"x\":[[\"a\",\"b\"],[],[\"c\"]]}}",
    .inputs = (const td_input_spec[]){{"x", "Strings, ragged or `[B,K]`.", TD_ONLY(TD_STRING), TD_IN_RAGGED}, {0}},
    .args =
        (const td_arg_spec[]){
            {"separator", "What goes between them; nothing, if absent.", TD_ARG_TEXT, TD_ARG_OPTIONAL}, {0}},
    .outputs = (const td_output_spec[]){{"output", "Strings, `[B]`."}, {0}},
    .cost = 10,
    .rows = {TD_ROWS_CHECKED, td_track_rows},
    .infer = string_join_infer,
    .run = string_join_run,
};

#include "core/op/sizes.h"
#include "core/ops/text/pattern.h"
#include "core/tensor/ragged_builder.h"

static td_status regex_find_all_infer(td_call *call) {
    *call->out = td_type(TD_STRING, 1, true);
    call->out->batch = td_type_of(call->in[0]).shape[0];
    TD_NEW(td_pattern, pattern, 1, call->arena, call->err);
    call->prepared = pattern;
    TD_TRY(td_pattern_compile(call, TD_TO_FIND_ALL, pattern));
    if (pattern->groups <= 1) return TD_OK;
    return td_fail_arg(call, TD_PATTERN_ARG, TD_ERR_ARG,
                       "pattern has %zu groups, and only one can be given; write the others as (?:...)",
                       pattern->groups);
}

/* After an empty match, Python takes the best longer one at the same place, which RE2 cannot be asked for. */
static td_status check_empty_match(td_call *call, size_t row, td_string text, size_t at) {
    bool has_longer;
    TD_TRY(td_pattern_has_longer(call, call->prepared, text, at, &has_longer));
    if (!has_longer) return TD_OK;
    return td_fail_element(call, 0, row,
                           "has a place where the pattern prefers an empty match to a longer one; make the pattern "
                           "need a character");
}

static td_status find_in_row(td_call *call, size_t row, td_ragged_builder *found) {
    const td_pattern *pattern = call->prepared;
    td_string text = ((const td_string *)call->in[0]->data)[row], spans[2];
    TD_TRY(td_pattern_admit(call, pattern, row));
    for (size_t at = 0; at <= text.size;) {
        TD_TRY(td_pattern_search(call, pattern, text, at, spans, 1 + pattern->groups));
        if (!spans[0].bytes) break;
        size_t end = (size_t)(spans[0].bytes - text.bytes) + spans[0].size;
        at = end;
        if (spans[0].size == 0) {
            at = td_after_character(text, end);
            if (end < text.size && td_continues_character(text.bytes[end])) continue; /* RE2's \B looks at bytes */
            TD_TRY(check_empty_match(call, row, text, end));
        }
        TD_TRY(td_ragged_append(found, &spans[pattern->groups], 1));
    }
    td_ragged_end_row(found);
    return TD_OK;
}

static td_status regex_find_all_run(td_call *call) {
    size_t batch = td_tensor_count(call->in[0]);
    td_ragged_builder found;
    TD_TRY(td_ragged_start(&found, TD_STRING, (int64_t)batch, call->arena, call->err));
    TD_FOR_TILES(tile, batch, call) {
        for (size_t row = tile.first; row < tile.end; row++) TD_TRY(find_in_row(call, row, &found));
    }
    TD_TRY(td_ragged_finish(&found, call->out));
    return td_call_charge_elements(call, td_tensor_count(call->out));
}

const td_op td_op_regex_find_all = {
    .name = "RegexFindAll",
    .summary = "Gives the sequence of a pattern's matches in each string.",
    .details = "If the pattern has a group, it gives that group of each match; more groups are an error. Empty matches "
               "count, but it is an error if the pattern prefers one where a longer one starts too, as `a*?` does. "
               "scikit-learn's default tokens are `[\\pL\\pN_]{2,}`. A ragged input is an error. " TD_PATTERN_NOTE,
    .reference = "Python's `re.findall`, for a pattern that means the same to both. They may differ where a repeated "
                 "part can itself be empty, as in `(a*)*`.",
    .example = "{\"args\":{\"pattern\":\"[a-z]+\"},\"inputs\":{\"x\":[\"to be, or\",\"42\"]}}",
    .inputs =
        (const td_input_spec[]){
            {"x", "Strings, `[B]`.", TD_ONLY(TD_STRING), .ranks = TD_RANK(1), .form = "a flat list of strings"}, {0}},
    .args = (const td_arg_spec[]){{"pattern", "A regular expression.", TD_ARG_TEXT, TD_ARG_REQUIRED}, {0}},
    .outputs = (const td_output_spec[]){{"output", "Ragged strings."}, {0}},
    .cost = 10,
    .text_cost = 2,
    .rows = {TD_ROWS_APART},
    .infer = regex_find_all_infer,
    .run = regex_find_all_run,
};

#include "core/op/sizes.h"
#include "core/ops/text/matches.h"
#include "core/tensor/ragged_builder.h"

enum { CONSUME = TD_PATTERN_ARG + 1 };

static td_status regex_find_all_infer(td_call *call) {
    *call->out = td_type(TD_STRING, 1, true);
    call->out->batch = td_type_of(call->in[0]).shape[0];
    TD_NEW(td_pattern, pattern, 1, call->arena, call->err);
    call->prepared = pattern;
    if (call->args[CONSUME].integer) return td_pattern_compile(call, TD_TO_SEARCH, pattern);
    TD_TRY(td_pattern_compile(call, TD_TO_FIND_ALL, pattern));
    if (pattern->groups <= 1) return TD_OK;
    return td_fail_arg(call, TD_PATTERN_ARG, TD_ERR_ARG,
                       "pattern has %zu groups, and only one can be given; write the others as (?:...)",
                       pattern->groups);
}

/* A search that consumes nothing is followed by one a byte later, even inside a character. */
static td_status consume_row(td_call *call, td_matches *matches, size_t row, td_ragged_builder *found) {
    td_string rest = ((const td_string *)call->in[0]->data)[row], match;
    const char *end = rest.bytes + rest.size;
    for (;;) {
        TD_TRY(td_matches_next(matches, rest, 0, &match, 1));
        if (!match.bytes) return TD_OK;
        TD_TRY(td_ragged_append(found, &match, 1));
        if (rest.size == 0) return TD_OK;
        const char *after = match.bytes + match.size;
        rest = td_span(after == rest.bytes ? after + 1 : after, end);
    }
}

static td_status find_in_row(td_call *call, td_matches *matches, size_t row, td_ragged_builder *found) {
    const td_pattern *pattern = call->prepared;
    td_string text = ((const td_string *)call->in[0]->data)[row], spans[2], runs[TD_SHORT_RUN_TEXT / 2];
    size_t count;
    if (td_pattern_short_runs(pattern, text, runs, &count)) {
        TD_TRY(td_call_progress(call, text.size));
        return td_ragged_append(found, runs, count);
    }
    for (size_t at = 0; at <= text.size;) {
        TD_TRY(td_matches_next(matches, text, at, spans, 1 + pattern->groups));
        if (!spans[0].bytes) break;
        size_t end = (size_t)(spans[0].bytes - text.bytes) + spans[0].size;
        at = end;
        if (spans[0].size == 0) {
            at = td_after_character(text, end);
            if (end < text.size && td_continues_character(text.bytes[end])) continue; /* RE2's \B looks at bytes */
            TD_TRY(td_pattern_check_empty_match(call, pattern, row, end));
        }
        TD_TRY(td_ragged_append(found, &spans[pattern->groups], 1));
    }
    return TD_OK;
}

static td_status regex_find_all_run(td_call *call) {
    size_t batch = td_tensor_count(call->in[0]);
    td_ragged_builder found;
    TD_TRY(td_ragged_start(&found, TD_STRING, (int64_t)batch, call->arena, call->err));
    bool consumes = call->args[CONSUME].integer;
    td_matches matches;
    td_matches_init(&matches, call, call->prepared, consumes);
    TD_FOR_TILES(tile, batch, call) {
        for (size_t row = tile.first; row < tile.end; row++) {
            TD_TRY(td_matches_start(&matches, row));
            TD_TRY(consumes ? consume_row(call, &matches, row, &found) : find_in_row(call, &matches, row, &found));
            td_ragged_end_row(&found);
        }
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
                 "part can itself be empty, as in `(a*)*`. With `consume`, the matches that Arrow's "
                 "`count_substring_regex` counts.",
    .example = "{\"args\":{\"pattern\":\"[a-z]+\"},\"inputs\":{\"x\":[\"to be, or\",\"42\"]}}",
    .inputs =
        (const td_input_spec[]){
            {"x", "Strings, `[B]`.", TD_ONLY(TD_STRING), .ranks = TD_RANK(1), .form = "a flat list of strings"}, {0}},
    .args =
        (const td_arg_spec[]){
            {"pattern", "A regular expression.", TD_ARG_TEXT, TD_ARG_REQUIRED},
            {"consume", "Give whole matches, and cut each off before the next search, so that `^0` is twice in `007`.",
             TD_ARG_FLAG, .fallback = 0},
            {0}},
    .outputs = (const td_output_spec[]){{"output", "Ragged strings."}, {0}},
    .cost = 10,
    .text_cost = 2,
    .rows = {TD_ROWS_APART},
    .infer = regex_find_all_infer,
    .run = regex_find_all_run,
};

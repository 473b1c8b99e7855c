#include "core/ops/text/pattern.h"
#include "core/ops/text/sieve.h"

#include <inttypes.h>

enum { GROUP = TD_PATTERN_ARG + 1, DEFAULT_VALUE };
enum { OUTPUT, FOUND };

static td_status regex_extract_infer(td_call *call) {
    call->out[FOUND] = call->out[OUTPUT];
    call->out[FOUND].dtype = TD_BOOL;
    TD_NEW(td_pattern, pattern, 1, call->arena, call->err);
    call->prepared = pattern;
    TD_TRY(td_pattern_compile(call, TD_TO_EXTRACT, pattern));
    int64_t group = call->args[GROUP].given ? call->args[GROUP].integer : pattern->groups > 0;
    if ((uint64_t)group > pattern->groups)
        return td_fail_arg(call, GROUP, TD_ERR_ARG, "group is %" PRId64 ", but the pattern has %zu", group,
                           pattern->groups);
    td_pattern_choose_group(pattern, (size_t)group);
    return TD_OK;
}

static td_status regex_extract_run(td_call *call) {
    const td_tensor *x = call->in[0];
    const td_pattern *pattern = call->prepared;
    TD_TRY(td_call_alloc_like(call, x));
    call->out[FOUND] = call->out[OUTPUT];
    call->out[FOUND].dtype = TD_BOOL;
    TD_TRY(td_call_alloc(call, &call->out[FOUND]));
    TD_TRY(td_pattern_charge_group(call, pattern));

    /* An output's strings may not point into an arg. */
    td_text_builder text = td_text_builder_make(call->arena, call->err);
    TD_TRY(td_put_text(call, &text, td_text_arg(call, DEFAULT_VALUE, "")));
    td_string fallback = td_text_finish(&text), *results = call->out[OUTPUT].data;
    const td_string *strings = x->data;
    uint8_t *found = call->out[FOUND].data;
    td_admission admission = {0};
    td_sieve sieve = td_sieve_for(pattern->starts_with_needed ? td_str("") : pattern->needed);
    size_t count = td_tensor_count(x);
    TD_FOR_TILES(tile, count, call) {
        for (size_t i = tile.first; i < tile.end; i++) {
            td_string group = {0};
            TD_TRY(td_pattern_admit(call, pattern, i, &admission));
            if (!td_sieve_rejects(&sieve, strings[i])) TD_TRY(td_pattern_find_group(call, pattern, strings[i], &group));
            found[i] = group.bytes != NULL;
            results[i] = group.bytes ? group : fallback;
        }
    }
    return TD_OK;
}

const td_op td_op_regex_extract = {
    .name = "RegexExtract",
    .summary = "Gives one group of a pattern's first match in each string.",
    .details = "A group that the pattern lacks is an error. A ragged input keeps its lengths. " TD_PATTERN_NOTE,
    .reference = "Python's `re.search(pattern, s)[group]`, for a pattern that means the same to both. They may differ "
                 "where a repeated part can itself be empty, as in `(a*)*`.",
    .example = "{\"args\":{\"pattern\":\"[?&]q=([^&]*)\"},\"inputs\":{\"x\":[\"/find?q=shoes&page=2\",\"/home\"]}}",
    .inputs = (const td_input_spec[]){{"x", "The strings.", TD_ONLY(TD_STRING), TD_IN_RAGGED}, {0}},
    .args =
        (const td_arg_spec[]){
            {"pattern", "A regular expression.", TD_ARG_TEXT, TD_ARG_REQUIRED},
            {"group", "The group's number, or 0 for the whole match. If omitted, 1 if the pattern has any, and else 0.",
             TD_ARG_INTEGER, TD_ARG_OPTIONAL, .min = 0, .max = INT64_MAX},
            {"default_value", "What stands where nothing is found; an empty string if omitted.", TD_ARG_TEXT,
             TD_ARG_OPTIONAL},
            {0}},
    .outputs = (const td_output_spec[]){{"output", "Like `x`."},
                                        {"found", "bool: false where nothing matched, or the group took no part."},
                                        {0}},
    .cost = 10,
    .text_cost = 2,
    .rows = {TD_ROWS_APART},
    .infer = regex_extract_infer,
    .run = regex_extract_run,
};

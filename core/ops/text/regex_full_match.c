#include "core/ops/text/pattern.h"
#include "core/ops/text/sieve.h"

static td_status regex_full_match_infer(td_call *call) {
    call->out->dtype = TD_BOOL;
    TD_NEW(td_pattern, pattern, 1, call->arena, call->err);
    call->prepared = pattern;
    return td_pattern_compile(call, TD_TO_TEST, pattern);
}

static td_status regex_full_match_run(td_call *call) {
    const td_tensor *x = call->in[0];
    TD_TRY(td_call_alloc_like(call, x));
    const td_string *strings = x->data;
    uint8_t *results = call->out->data;
    const td_pattern *pattern = call->prepared;
    td_admission admission = {0};
    td_sieve sieve = td_sieve_for(pattern->literal.text.size > 0 ? td_str("") : pattern->needed);
    size_t count = td_tensor_count(x);
    TD_FOR_TILES(tile, count, call) {
        for (size_t i = tile.first; i < tile.end; i++) {
            bool matches = false;
            TD_TRY(td_pattern_admit(call, pattern, i, &admission));
            if (!admission.cannot_match && !td_sieve_rejects(&sieve, strings[i]))
                TD_TRY(td_pattern_test(call, pattern, strings[i], &matches));
            results[i] = matches;
        }
    }
    return TD_OK;
}

const td_op td_op_regex_full_match = {
    .name = "RegexFullMatch",
    .summary = "Tells whether the whole of each string matches a pattern.",
    .details = "A ragged input keeps its lengths. " TD_PATTERN_NOTE,
    .reference = "ONNX `RegexFullMatch` and `tf.strings.regex_full_match`.",
    .example = "{\"args\":{\"pattern\":\"[a-z]+[0-9]\"},\"inputs\":{\"x\":[\"ab1\",\"ab12\"]}}",
    .inputs = (const td_input_spec[]){{"x", "The strings.", TD_ONLY(TD_STRING), TD_IN_RAGGED}, {0}},
    .args = (const td_arg_spec[]){{"pattern", "A regular expression.", TD_ARG_TEXT, TD_ARG_REQUIRED}, {0}},
    .outputs = (const td_output_spec[]){{"output", "bool, in the shape of `x`."}, {0}},
    .cost = 10,
    .text_cost = 1,
    .rows = {TD_ROWS_APART},
    .infer = regex_full_match_infer,
    .run = regex_full_match_run,
};

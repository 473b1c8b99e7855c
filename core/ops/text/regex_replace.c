#include "core/ops/text/matches.h"

enum { REWRITE = TD_PATTERN_ARG + 1, REPLACE_GLOBAL, EVERY_EMPTY };

typedef struct {
    td_pattern pattern;
    td_string rewrite;
    size_t spans;  /* that the rewrite needs: the match, and the groups up to the last that it names */
    bool is_plain; /* it has no backslash */
} replacement;

static td_status check_rewrite(td_call *call, replacement *r) {
    TD_TRY(td_call_charge(call, r->rewrite.size, 1));
    r->spans = 1;
    r->is_plain = true;
    const char *end = r->rewrite.bytes + r->rewrite.size;
    for (const char *at = r->rewrite.bytes; at < end; at++) {
        if (*at != '\\') continue;
        r->is_plain = false;
        if (++at == end || (*at != '\\' && !td_is_digit(*at)))
            return td_fail_arg(call, REWRITE, TD_ERR_ARG,
                               "rewrite %s has a backslash that is followed by neither a digit nor another",
                               td_quote(r->rewrite).text);
        size_t group = *at == '\\' ? 0 : (size_t)(*at - '0');
        if (group > r->pattern.groups)
            return td_fail_arg(call, REWRITE, TD_ERR_ARG, "rewrite names group %zu, but the pattern has %zu", group,
                               r->pattern.groups);
        if (group >= r->spans) r->spans = group + 1;
    }
    return TD_OK;
}

static td_status regex_replace_infer(td_call *call) {
    TD_NEW(replacement, r, 1, call->arena, call->err);
    call->prepared = r;
    TD_TRY(td_pattern_compile(call, call->args[EVERY_EMPTY].integer ? TD_TO_FIND_ALL : TD_TO_SEARCH, &r->pattern));
    r->rewrite = td_text_arg(call, REWRITE, "");
    return check_rewrite(call, r);
}

static td_status put_rewrite(td_call *call, td_text_builder *text, const td_string *spans) {
    const replacement *r = call->prepared;
    if (r->is_plain) return td_put_text(call, text, r->rewrite);
    TD_TRY(td_call_charge(call, r->rewrite.size, 4)); /* empty groups take time, and no memory */
    const char *at = r->rewrite.bytes, *end = at + r->rewrite.size;
    for (const char *escape; (escape = memchr(at, '\\', (size_t)(end - at))); at = escape + 2) {
        TD_TRY(td_put_text(call, text, td_span(at, escape)));
        TD_TRY(td_put_text(call, text, escape[1] == '\\' ? td_str("\\") : spans[escape[1] - '0']));
    }
    return td_put_text(call, text, td_span(at, end));
}

/* Leaves `string` alone if nothing matches. */
static td_status replace_in(td_call *call, td_matches *matches, td_text_builder *text, td_string *string) {
    const replacement *r = call->prepared;
    const char *copied = string->bytes; /* the end of the last match */
    bool replaced = false, every_empty = call->args[EVERY_EMPTY].integer;
    td_string spans[TD_MOST_SPANS];
    for (size_t at = 0; at <= string->size;) {
        TD_TRY(td_matches_next(matches, *string, at, spans, r->spans));
        td_string match = spans[0];
        if (!match.bytes) break;
        if (replaced && match.size == 0 && match.bytes == copied && !every_empty) {
            at = td_after_character(*string, at);
            continue;
        }
        if (!replaced) TD_TRY(td_text_reserve(text, string->size));
        TD_TRY(td_put_text(call, text, td_span(copied, match.bytes)));
        TD_TRY(put_rewrite(call, text, spans));
        replaced = true;
        copied = match.bytes + match.size;
        at = (size_t)(copied - string->bytes);
        if (!call->args[REPLACE_GLOBAL].integer) break;
        if (match.size > 0 || !every_empty) continue;
        TD_TRY(td_pattern_check_empty_match(call, &r->pattern, matches->element, at));
        at = td_after_character(*string, at);
    }
    if (!replaced) return TD_OK;
    TD_TRY(td_put_text(call, text, td_span(copied, string->bytes + string->size)));
    *string = td_text_finish(text);
    return TD_OK;
}

static td_status regex_replace_run(td_call *call) {
    const replacement *r = call->prepared;
    const td_tensor *x = call->in[0];
    TD_TRY(td_call_alloc_like(call, x));
    const td_string *strings = x->data;
    td_string *results = call->out->data;
    td_text_builder text = td_text_builder_make(call->arena, call->err);
    size_t count = td_tensor_count(x);
    td_matches matches;
    td_matches_init(&matches, call, &r->pattern, false);
    TD_FOR_TILES(tile, count, call) {
        for (size_t i = tile.first; i < tile.end; i++) {
            TD_TRY(td_matches_start(&matches, i));
            results[i] = strings[i];
            if (!matches.admission.cannot_match) TD_TRY(replace_in(call, &matches, &text, &results[i]));
        }
    }
    return TD_OK;
}

const td_op td_op_regex_replace = {
    .name = "RegexReplace",
    .summary = "Replaces a pattern's matches in each string.",
    .details = "In `rewrite`, `\\0` is the match, `\\1` to `\\9` are its groups, and `\\\\` is a backslash; any other "
               "backslash is an error. An empty match right after another match is replaced only with `every_empty`, "
               "and then it is an error if the pattern prefers an empty match where a longer one starts too. A "
               "ragged input keeps its lengths. " TD_PATTERN_NOTE,
    .reference = "`tf.strings.regex_replace`, which does not refuse a wrong rewrite. With `every_empty`, Python's "
                 "`re.sub`, for a pattern that means the same to both.",
    .example = "{\"args\":{\"pattern\":\"[0-9]+\",\"rewrite\":\"#\"},\"inputs\":{\"x\":[\"call 0800 12\",\"no\"]}}",
    .inputs = (const td_input_spec[]){{"x", "The strings.", TD_ONLY(TD_STRING), TD_IN_RAGGED}, {0}},
    .args =
        (const td_arg_spec[]){
            {"pattern", "A regular expression.", TD_ARG_TEXT, TD_ARG_REQUIRED},
            {"rewrite", "What takes a match's place.", TD_ARG_TEXT, TD_ARG_REQUIRED},
            {"replace_global", "Replace every match, and not only the first.", TD_ARG_FLAG, .fallback = 1},
            {"every_empty", "Replace an empty match right after another match too.", TD_ARG_FLAG, .fallback = 0},
            {0}},
    .outputs = (const td_output_spec[]){{"output", "Like `x`."}, {0}},
    .cost = 15,
    .text_cost = 2,
    .rows = {TD_ROWS_APART},
    .infer = regex_replace_infer,
    .run = regex_replace_run,
};

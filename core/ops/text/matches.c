#include "core/ops/text/matches.h"

/* Searches that take longer than these are worth splitting. */
enum { USUAL_NS = 200000, USUAL_SEARCH_NS = 400, USUAL_BYTE_NS = 10 };
/* Many times what one pass takes in RE2's slowest way, so that no machine refuses text that is read once. */
enum { MOST_NS = 250000000, MOST_SEARCH_NS = 5000, MOST_STEP_NS = 50 };

static td_status advance_branch(td_matches *matches, size_t i, td_string text, size_t from) {
    td_pattern branch = {.regex = matches->branches[i], .width = matches->pattern->width};
    return td_pattern_search(matches->call, &branch, text, from, &matches->next[i], 1);
}

static td_status split(td_matches *matches, td_string text, size_t from) {
    if (matches->may_split)
        TD_TRY(td_pattern_compile_branches(matches->call, matches->branches, &matches->branch_count));
    matches->may_split = false;
    matches->by_branch = matches->branch_count > 0;
    for (size_t i = 0; i < matches->branch_count; i++) TD_TRY(advance_branch(matches, i, text, from));
    return TD_OK;
}

/* Only CPU time can refuse a string. It takes a system call, so it is read only once the clock has run as long. */
static td_status look_at_clock(td_matches *matches, td_string text, size_t from) {
    if (matches->searches == TD_SEARCHES_BETWEEN_LOOKS) {
        matches->started_ns = td_now_ns();
        matches->slow_cpu_ns = 0;
        return TD_OK;
    }
    uint64_t taken = td_now_ns() - matches->started_ns;
    size_t size = ((const td_string *)matches->call->in[0]->data)[matches->element].size;
    if (!matches->slow_cpu_ns) {
        if (taken <= USUAL_NS + matches->searches * USUAL_SEARCH_NS + size * USUAL_BYTE_NS) return TD_OK;
        TD_TRY(split(matches, text, from));
        matches->slow_cpu_ns = td_thread_cpu_ns();
    }
    uint64_t most = MOST_NS + matches->searches * MOST_SEARCH_NS + size * matches->pattern->width * MOST_STEP_NS;
    if (taken <= most || td_thread_cpu_ns() - matches->slow_cpu_ns <= most) return TD_OK;
    return td_fail_element(matches->call, 0, matches->element,
                           "makes the pattern read far ahead for each match; split the text, or limit the repeat that "
                           "reads on, as {0,200} in place of *");
}

/* The leftmost match wins, and among those the first branch's. */
static td_status search_branches(td_matches *matches, td_string text, size_t from, td_string *spans, size_t count) {
    td_string best = {0};
    for (size_t i = 0; i < matches->branch_count; i++) {
        const td_string *next = &matches->next[i];
        if (next->bytes && next->bytes < text.bytes + from) TD_TRY(advance_branch(matches, i, text, from));
        if (next->bytes && (!best.bytes || next->bytes < best.bytes)) best = *next;
    }
    spans[0] = best;
    if (!best.bytes || count == 1) return TD_OK;
    size_t start = (size_t)(best.bytes - text.bytes);
    td_regex_match(matches->pattern->regex, text, start, start + best.size, TD_WHOLE, spans, count);
    return TD_OK;
}

td_status td_matches_next_timed(td_matches *matches, td_string text, size_t from, td_string *spans, size_t count) {
    if (matches->searches % TD_SEARCHES_BETWEEN_LOOKS == 0) TD_TRY(look_at_clock(matches, text, from));
    if (matches->by_branch) return search_branches(matches, text, from, spans, count);
    return td_pattern_search(matches->call, matches->pattern, text, from, spans, count);
}

/* One match after another in a string, in time that follows its length.
 *
 * A search may read to the end before it settles for a short match, as `<[^>]*>|\s+` does after a lone `<`, and RE2
 * does not say how far it has read. So long runs of searches are timed. When they are slow, each branch of the pattern
 * is sought by itself and its next match is remembered, which gives the same matches. If that is slow too, the string
 * is refused. */
#pragma once

#include "core/ops/text/pattern.h"

typedef struct {
    td_call *call;
    const td_pattern *pattern;
    bool may_split; /* into branches; false once that has been tried */
    size_t branch_count;
    const td_regex *branches[TD_MOST_BRANCHES];

    td_admission admission;

    /* Of the present string. */
    size_t element, searches;
    uint64_t started_ns;  /* the first look at the clock */
    uint64_t slow_cpu_ns; /* the thread's CPU time when the searches proved slow, or 0 */
    bool by_branch;
    td_string next[TD_MOST_BRANCHES]; /* each branch's match; NULL bytes if it has no more */
} td_matches;

enum { TD_SEARCHES_BETWEEN_LOOKS = 32 };

/* For `run`. With `cuts_text`, a search may be given only the end of the string. */
static inline void td_matches_init(td_matches *matches, td_call *call, const td_pattern *pattern, bool cuts_text) {
    matches->call = call;
    matches->pattern = pattern;
    matches->may_split = !(cuts_text && pattern->looks_back);
    matches->branch_count = 0;
    matches->admission = (td_admission){0};
}

/* Turns to an element of the first input. */
static inline td_status td_matches_start(td_matches *matches, size_t element) {
    matches->element = element;
    matches->searches = 0;
    matches->by_branch = false;
    return td_pattern_admit(matches->call, matches->pattern, element, &matches->admission);
}

td_status td_matches_next_timed(td_matches *matches, td_string text, size_t from, td_string *spans, size_t count);

/* As td_pattern_search. No search starts before the last one did. */
static inline td_status td_matches_next(td_matches *matches, td_string text, size_t from, td_string *spans,
                                        size_t count) {
    if (matches->pattern->is_run || ++matches->searches < TD_SEARCHES_BETWEEN_LOOKS)
        return td_pattern_search(matches->call, matches->pattern, text, from, spans, count);
    return td_matches_next_timed(matches, text, from, spans, count);
}

/* A step's regular expression, with its time and memory bounded and charged. RE2 cannot be stopped inside a call. So
 * what one call may be given is limited, for compiling and for searching, and there are polls between calls. */
#pragma once

#include "core/ops/text/characters.h"
#include "core/ops/text/pattern_survey.h"
#include "core/ops/text/regex.h"

/* For the `details` of an operator that takes a pattern. */
#define TD_PATTERN_NOTE                                                                                                \
    "The pattern has RE2's syntax: no look-around or back-references; `$` is the very end; and `\\w`, `\\d`, `\\s` "   \
    "and `\\b` know only ASCII, while `\\pL` and `\\pN` know Unicode. It may have 16 KB, 64 Unicode classes and "      \
    "2,048 repeats (each `?` or `*`, and the counts in braces), and must compile into 2 MB. It is an error if a "      \
    "string is not UTF-8, or if its bytes times the pattern's compiled size pass 2^25: about a megabyte for a short "  \
    "pattern. It is also an error if the searches in one string read it over and over, and so take a quarter of a "    \
    "second of CPU time more than one slow pass. One class, alone or with `+` or `{2,}`, has no such limit."

enum { TD_PATTERN_ARG }; /* the operator's first */

typedef enum {
    TD_TO_TEST,     /* whole strings */
    TD_TO_SEARCH,   /* for matches */
    TD_TO_FIND_ALL, /* and also to call td_pattern_check_empty_match */
    TD_TO_EXTRACT,  /* one group of the first match */
} td_pattern_use;

typedef struct {
    const td_regex *regex;
    const td_regex *longest; /* only for TD_TO_FIND_ALL, and if a match can be empty */
    size_t groups, chosen_group;
    td_string needed; /* by every match: see sieve.h */
    bool starts_with_needed;
    bool looks_back; /* a match may depend on the text before it */
    uint64_t width;  /* the most instructions that one byte of text can run */

    /* A run of one class is found with a table, several times as fast. Then `regex` matches one of its characters. */
    bool is_run;
    td_class_run run;
    uint8_t byte_kinds[256];

    /* Plain text needs no RE2 either, and the table settles most strings for two more forms. */
    td_literal literal; /* its text is empty in any other pattern */
    bool is_class_or_nothing, is_class_at_edges;
} td_pattern;

/* For `infer`. */
td_status td_pattern_compile(td_call *call, td_pattern_use use, td_pattern *pattern);

/* For `run`: each branch of A|B|... as a pattern of its own. None if it has another form, or memory is short. */
td_status td_pattern_compile_branches(td_call *call, const td_regex **branches, size_t *count);

/* A stretch of elements. Short strings that lie end to end, as a column's do, are admitted together. */
typedef struct {
    size_t end;
    bool is_admitted, cannot_match;
} td_admission;

td_status td_pattern_admit_more(td_call *call, const td_pattern *pattern, size_t i, td_admission *admission);

/* Must pass before element i of the first input is given to the functions below. `admission` starts as zeros, and i
 * never falls. */
static inline td_status td_pattern_admit(td_call *call, const td_pattern *pattern, size_t i, td_admission *admission) {
    return i < admission->end && admission->is_admitted ? TD_OK : td_pattern_admit_more(call, pattern, i, admission);
}

td_status td_pattern_test(td_call *call, const td_pattern *pattern, td_string text, bool *matches);
/* Finds the first match at or after `from`, and fills `count` spans, at least one, as td_regex_match does. If there is
 * none, spans[0].bytes is NULL. */
td_status td_pattern_search(td_call *call, const td_pattern *pattern, td_string text, size_t from, td_string *spans,
                            size_t count);

enum { TD_SHORT_RUN_TEXT = 512 };

/* All matches at once, of a run in a short ASCII text; false for any other. `runs` has room for half of
 * TD_SHORT_RUN_TEXT. The caller charges the work. */
bool td_pattern_short_runs(const td_pattern *pattern, td_string text, td_string *runs, size_t *count);

/* With TD_TO_EXTRACT. The first is for `infer`, and the second starts a `run`. */
void td_pattern_choose_group(td_pattern *pattern, size_t group);
td_status td_pattern_charge_group(td_call *call, const td_pattern *pattern);
/* The chosen group of the first match. Its bytes are NULL if there is no match, or it took no part. */
td_status td_pattern_find_group(td_call *call, const td_pattern *pattern, td_string text, td_string *group);

/* After an empty match in element i, Python takes the best longer one at the same place, which RE2 cannot be asked for.
 * Fails if there is one. */
td_status td_pattern_check_empty_match(td_call *call, const td_pattern *pattern, size_t i, size_t at);

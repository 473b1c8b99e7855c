/* What a pattern's text shows before RE2 reads it. */
#pragma once

#include "core/base/text.h"

/* The parts that RE2 expands. Each figure may be too high, since an escaped or quoted look-alike counts too. */
typedef struct {
    uint64_t unicode_classes; /* such as \pL */
    uint64_t repeats;         /* the sum of the counts in braces, and one for each ? or * */
    uint64_t copies;          /* the most that those counts can make of any part */
    uint64_t sets;            /* of characters: each dot, bracket, or backslash before a letter */
    bool has_flags;           /* as in (?i) */
    bool looks_back;          /* by ^, \A, \b or \B */
} td_pattern_survey;

td_pattern_survey td_survey_pattern(td_string pattern);

/* For a pattern that compiles: plain ASCII text that every match has, or else an empty one. */
td_string td_needed_text(td_string pattern);

enum { TD_MOST_BRANCHES = 32 };

/* A pattern that is A|B|..., perhaps inside groups or after flags. */
typedef struct {
    td_string before, after;              /* what stands around them all */
    td_string branches[TD_MOST_BRANCHES]; /* the last has all that are left */
    size_t count;
} td_branches;

/* For a pattern that compiles. False for any other kind, and for a few unusual ways to write this one. */
bool td_read_branches(td_string pattern, td_branches *found);

/* A pattern that is one class of characters, alone or followed by + or {n,}. */
typedef struct {
    td_string members;  /* the pattern of one character */
    size_t least, most; /* characters in a match; `least` is not 0 */
} td_class_run;

/* False for any other pattern, and for a few unusual ways to write a class. */
bool td_read_class_run(td_string pattern, td_class_run *run);

/* One class of characters, followed by *. */
bool td_is_class_or_nothing(td_string pattern);

/* ^C+, C+$ or ^C+|C+$ for one class C, as strips text. */
bool td_is_class_at_edges(td_string pattern);

/* A pattern that is plain text, perhaps in (?:...), and perhaps with \C* or (?s:.*) before or after it. */
typedef struct {
    td_string text; /* without its backslashes; not empty */
    bool is_open_before, is_open_after;
} td_literal;

/* For a pattern that compiles. `room` has the pattern's size, and gets the text. False for any other pattern. */
bool td_read_literal(td_string pattern, char *room, td_literal *literal);

/* What a pattern's text shows before RE2 reads it. */
#pragma once

#include "core/base/text.h"

/* The parts that RE2 expands. Each figure may be too high, since an escaped or quoted look-alike counts too. */
typedef struct {
    uint64_t unicode_classes; /* such as \pL */
    uint64_t repeats;         /* the sum of the counts in braces, and one for each ? or * */
    uint64_t copies;          /* the most that those counts can make of any part */
} td_pattern_survey;

td_pattern_survey td_survey_pattern(td_string pattern);

/* A pattern that is one class of characters, alone or followed by + or {n,}. */
typedef struct {
    td_string members;  /* the pattern of one character */
    size_t least, most; /* characters in a match; `least` is not 0 */
} td_class_run;

/* False for any other pattern, and for a few unusual ways to write a class. */
bool td_read_class_run(td_string pattern, td_class_run *run);

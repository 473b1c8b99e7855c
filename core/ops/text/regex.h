/* C's view of RE2. It charges nothing and never polls: operators use pattern.h. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

#include "core/base/text.h"

typedef struct td_regex td_regex;
typedef enum { TD_ANYWHERE, TD_AT_START, TD_WHOLE } td_anchor;

enum { TD_MOST_SPANS = 10 }; /* a match and nine groups */

/* Never NULL, even if the pattern is wrong. `memory` caps its programs and their caches. With `longest`, the longest
 * match at a place wins, and not the one that the pattern prefers. */
td_regex *td_regex_compile(td_string pattern, size_t memory, bool longest);
void td_regex_free(void *regex);

/* Empty if it compiled. */
td_string td_regex_error(const td_regex *regex);
size_t td_regex_groups(const td_regex *regex);
size_t td_regex_instructions(const td_regex *regex);
/* Compiles the program that finds where matches start, which is otherwise left to the first search. */
void td_regex_prepare_search(const td_regex *regex);

/* Looks in [from, to), with the rest of `text` as the context. Fills `count` spans: the match, and then its groups, of
 * which an unused one is empty. The fewer, the faster. Many threads may call it at once. */
bool td_regex_match(const td_regex *regex, td_string text, size_t from, size_t to, td_anchor anchor, td_string *spans,
                    size_t count);
/* The first match at or after `from`, and one of its groups, whose bytes are NULL if it took no part. Each step of the
 * search may copy the spans of all groups up to that one. */
bool td_regex_find_group(const td_regex *regex, td_string text, size_t from, td_anchor anchor, size_t number,
                         td_string *match, td_string *group);

#ifdef __cplusplus
}
#endif

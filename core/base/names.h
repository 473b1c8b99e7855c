/* Matching what a person typed to a known name, and suggesting one when nothing matches. */
#pragma once

#include "core/base/error.h"

/* Equal but for letter case and underscores: lengths_pad is LengthsPad. */
bool td_name_matches(td_string typed, const char *name);

/* [A-Za-z_][A-Za-z0-9_]* */
bool td_is_identifier(td_string name);

/* Start as {.typed = name}, offer every known name, then append td_hint_text to the message. */
typedef struct {
    td_string typed, nearest;
    size_t distance, offered, listed;
    td_phrase all; /* the first `listed` names */
} td_hint;

void td_hint_offer(td_hint *hint, td_string name);
/* True if an offered name is within a slip or two of the typed one. */
bool td_hint_is_close(const td_hint *hint);
/* `; did you mean "x"?`, else as many of the known names as fit. Empty if none was offered. */
td_phrase td_hint_text(const td_hint *hint);
/* The same, but says where to find the names if they do not all fit. */
td_phrase td_hint_text_or(const td_hint *hint, const char *where_listed);

/* Both take a list that ends with NULL. td_name_index is exact, and -1 if the name is absent. */
int td_name_index(td_string name, const char *const *names);
td_hint td_hint_among(td_string typed, const char *const *names);

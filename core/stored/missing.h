/* The values that an input's "missing" lists. */
#pragma once

#include "core/stored/declaration.h"

enum { TD_MOST_MISSING_VALUES = 64 }; /* each element of a request is compared with each */

/* Fills `missing` from its written text and the declared dtype. */
td_status td_missing_read(td_declaration *declaration, const td_place *place, td_arena *arena, td_error *err);

static inline bool td_lists_values(const td_declaration *input) {
    return input->missing.values.shape[0] > 0;
}

/* `element` has the input's dtype. Among floats, any NaN matches a listed one, and 0 matches -0. */
bool td_is_listed_value(const td_declaration *input, const void *element);

/* Whether a quick reader must ask td_needs_full_rules about each element that it has read. */
static inline bool td_screens_values(const td_declaration *input) {
    return td_lists_values(input) || td_screens_numbers(input);
}

static inline bool td_needs_full_rules(const td_declaration *input, const void *element) {
    return td_screens_numbers(input) || (td_lists_values(input) && td_is_listed_value(input, element));
}

/* For a value that the dtype cannot hold. */
bool td_is_listed_text(const td_declaration *input, td_string text);

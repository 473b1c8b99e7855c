/* Finds the known names that a given one may stand for: those that are the same but for letter case, spaces, "_", "-"
 * and ".". To pass over such a name would give an input its default, though its value was sent. */
#pragma once

#include "core/memory/buffer.h"

typedef struct {
    td_string name;
    td_string proper; /* what to call it. Where that is not `name`, a match is only ever refused */
    size_t id;        /* the owner's, and the same for all the names of one thing */
    uint64_t hash;
} td_known_name;

typedef struct {
    const td_known_name *items; /* in the order of their hashes */
    size_t count;
} td_similar_names;

/* Takes over a buffer of td_known_name, whose hashes it sets. */
td_similar_names td_similar_names_of(td_buffer *known);

bool td_has_similar_name(const td_similar_names *names, td_string name);

/* Whether the thing with that id has come under its exact name. */
typedef bool td_is_given(const void *context, size_t id);

/* That, for a context which is an array of flags. */
static inline bool td_is_flagged(const void *flags, size_t id) {
    return ((const bool *)flags)[id];
}

/* For a key that is no exact name. Gives the absent thing that it names but for letter case and outer spaces, or NULL
 * if it names none. Refuses a key that may mean two, or that is only like an absent thing's name. */
td_status td_match_similar_name(const td_similar_names *names, const td_place *place, td_is_given *is_given,
                                const void *context, const td_known_name **match, td_error *err);

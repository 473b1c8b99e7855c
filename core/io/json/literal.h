/* A scalar or nested lists of scalars, in two passes. The first finds the shape, fast and with no look at the grammar
 * of the numbers; the second, once the dtype is known, checks and converts them. So every literal must be read. */
#pragma once

#include "core/bind/value.h"
#include "core/io/json/cursor.h"

enum { TD_MAX_NESTING = TD_MAX_RANK + 1 }; /* sequences of rows */

typedef struct {
    td_bare bare;
    td_json text; /* positioned at the literal */
    int depth;
    int64_t extents[TD_MAX_NESTING];
    size_t count;
    const int64_t *offsets; /* if the lists on the second level differ in length */
} td_literal;

td_status td_literal_scan(td_json *json, const td_place *place, td_literal *literal);
/* Fills `data` with the literal's `count` elements. Flags are TD_READ_*. */
td_status td_literal_read(const td_literal *literal, const td_place *place, td_dtype dtype, unsigned flags, void *data,
                          td_arena *arena, td_error *err);

/* Reads the scalar at the cursor as one element of `dtype`, by the same rules. */
td_status td_json_read_element(td_json *json, const td_place *place, td_dtype dtype, unsigned flags, void *element);

/* The place that `path` leads to inside the literal, built in `chain`. */
typedef td_place td_place_chain[TD_MAX_NESTING + 1];
const td_place *td_literal_place(const td_place *place, const int64_t *path, int depth, td_place_chain chain);

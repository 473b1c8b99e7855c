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
    td_string field;        /* if set, the outer list stands for records, and this is the key in each */
} td_literal;

/* `field` may be empty. */
td_status td_literal_scan(td_json *json, const td_place *place, td_string field, td_literal *literal);
/* Fills `data` with the literal's `count` elements. Flags are TD_READ_*. */
td_status td_literal_read(const td_literal *literal, const td_place *place, td_dtype dtype, unsigned flags, void *data,
                          td_arena *arena, td_error *err);

/* The place that `path` leads to inside the literal, built in `chain`. */
typedef td_place td_place_chain[TD_MAX_NESTING + 2];
const td_place *td_literal_place(const td_literal *literal, const td_place *place, const int64_t *path, int depth,
                                 td_place_chain chain);

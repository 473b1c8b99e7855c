/* A scalar or nested lists of scalars, in two passes. The first finds the shape, fast and with no look at the grammar
 * of the numbers; the second, once the dtype is known, checks and converts them. So every literal must be read. */
#pragma once

#include "core/json/cursor.h"
#include "core/pipeline/bind/value.h"

enum { TD_MAX_NESTING = TD_MAX_RANK + 1 }; /* sequences of rows */

typedef struct {
    td_bare bare;
    td_json text; /* positioned at the literal */
    int depth;
    int64_t extents[TD_MAX_NESTING];
    size_t count;
    const int64_t *offsets; /* if the lists on the second level differ in length */
    bool is_data;           /* it is the "data" of a tensor object */
    bool has_no_floats;     /* that object's dtype is not a float, so its null cannot be a NaN */
} td_literal;

td_status td_literal_scan(td_json *json, const td_place *place, td_literal *literal);
/* Fills `data` with the literal's `count` elements. Flags are TD_READ_*. */
td_status td_literal_read(const td_literal *literal, const td_place *place, td_dtype dtype, unsigned flags, void *data,
                          td_arena *arena, td_error *err);

/* Stands in for td_element_convert, for all elements but plain numbers and strings that `dtype` holds as they are. A
 * refusal says what is wrong in `problem`. */
typedef struct td_element_rule {
    td_dtype dtype;
    td_status (*convert)(struct td_element_rule *rule, td_json_kind kind, td_string text, size_t index, void *element,
                         td_phrase *problem);
    bool converts_all; /* and not only the elements in an unusual form */
} td_element_rule;

td_status td_literal_read_by_rule(const td_literal *literal, const td_place *place, td_element_rule *rule, void *data,
                                  td_arena *arena, td_error *err);

/* The place that `path` leads to inside the literal, built in `chain`. */
typedef td_place td_place_chain[TD_MAX_NESTING + 1];
const td_place *td_literal_place(const td_place *place, const int64_t *path, int depth, td_place_chain chain);

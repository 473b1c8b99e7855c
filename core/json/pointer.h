/* JSON Pointer (RFC 6901): the way to one value of a document. */
#pragma once

#include "core/json/cursor.h"

typedef struct {
    td_string key;
    int64_t index; /* that the key stands for in a list, or -1 */
} td_pointer_step;

typedef struct {
    const td_pointer_step *steps;
    size_t count;
} td_pointer;

/* A fault is reported at `place`. */
td_status td_pointer_read(td_string text, const td_place *place, td_pointer *pointer, td_arena *arena, td_error *err);

typedef enum {
    TD_POINTS_AT_NOTHING, /* a key or an item is absent, or a null is on the way */
    TD_POINTS_AT_VALUE,
    TD_POINTS_INTO_SCALAR,
    TD_POINTS_TWO_WAYS, /* a key on the way is given twice */
} td_pointer_outcome;

typedef struct {
    td_pointer_outcome outcome;
    td_string text; /* of the value, or of the scalar, as it is written */
} td_pointer_target;

/* Checks the syntax of the whole document, which is all that can be refused. */
td_status td_pointer_follow(const td_pointer *pointer, td_json *json, td_pointer_target *target);

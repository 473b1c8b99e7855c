/* Matches what a caller gave, by name or position, to an operator's declared inputs and args. */
#pragma once

#include "core/op/op.h"
#include "core/pipeline/bind/value.h"

typedef struct {
    td_string name;  /* the operator's name for the input; NULL bytes if it is given by position */
    td_value *value; /* NULL if omitted */
    const td_place *place;
} td_given_input;

/* What an operator is given, in the caller's order. */
typedef struct {
    const td_given_input *inputs;
    size_t input_count;
    td_values args;
    size_t output_count; /* that the caller wants */
    const td_place *place;
} td_given;

/* The same in declared order, with NULL for what is not given. */
typedef struct {
    td_value **inputs;
    const td_place **places;
    bool *given_as_arg; /* any input but the first may be */
    size_t input_count;
    td_value **args;
} td_match;

td_status td_match_given(td_match *match, const td_op *op, const td_given *given, td_arena *arena, td_error *err);

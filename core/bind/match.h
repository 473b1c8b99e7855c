/* Matches what a caller gave, by name or position, to an operator's declared inputs and args. */
#pragma once

#include "core/bind/value.h"
#include "core/op/op.h"

typedef struct {
    td_string port;  /* the operator's name for the input; NULL bytes if it is given by position */
    td_value *value; /* NULL if omitted */
    const td_place *place;
} td_operand;

/* One call of an operator, as written. */
typedef struct {
    const td_op *op;
    const td_operand *operands;
    size_t operand_count;
    td_values args;
    size_t output_count;
    const td_place *place;
} td_invocation;

/* In declared order, with NULL for what is not given. */
typedef struct {
    td_value **inputs;
    const td_place **places;
    bool *given_as_arg;
    size_t input_count;
    td_value **args;
} td_ports;

td_status td_ports_match(td_ports *ports, const td_invocation *invocation, td_arena *arena, td_error *err);

/* The place of `name` under the invocation's "inputs" or "args", for a message about something that is missing. */
#define TD_PLACE_OF_MISSING(invocation, group, name)                                                                   \
    (&(td_place){&(td_place){(invocation)->place, td_str(group), 0}, td_str(name), 0})

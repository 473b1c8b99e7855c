/* Holds an output against the tensor that a check expects. */
#pragma once

#include "core/pipeline/bind/value.h"

/* For floats, as in numpy.isclose. If none is given, the bits must be the same. A NaN always equals a NaN. */
typedef struct {
    bool given;
    double relative, absolute;
} td_tolerance;

/* What an output would be with other last bits in its approximate steps: see nudging.h. */
typedef struct {
    const td_tensor *items;
    size_t count;
    bool crossed_edge; /* set if one was needed, and differs by more than rounding */
} td_alternatives;

/* A bare `expected` is read as the output's dtype. An element may also be an alternative's or, if it is a float, as far
 * from the output's as that is. The message names the first difference. */
td_status td_compare_output(const td_tensor *output, td_alternatives *alternatives, td_value *expected,
                            td_tolerance tolerance, td_arena *arena, td_error *err);

/* Holds an output against the tensor that a check expects. */
#pragma once

#include "core/pipeline/bind/value.h"

/* For floats, as in numpy.isclose. If none is given, the bits must be the same. A NaN always equals a NaN. */
typedef struct {
    bool given;
    double relative, absolute;
} td_tolerance;

/* A bare `expected` is read as the output's dtype. The message names the first difference. */
td_status td_compare_output(const td_tensor *output, td_value *expected, td_tolerance tolerance, td_arena *arena,
                            td_error *err);

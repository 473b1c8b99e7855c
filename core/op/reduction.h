/* The reducer, as an operator calls it. */
#pragma once

#include "core/kernels/reduce.h"
#include "core/op/op.h"

/* Fills `result`, which is allocated, from `x`, and counts the work. This sets the reduction's `dtype`, `proceed` and
 * `context`. */
td_status td_call_reduce(td_call *call, const td_tensor *result, const td_tensor *x, td_reduction reduction);

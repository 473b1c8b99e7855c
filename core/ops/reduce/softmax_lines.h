/* The softmax of lines of elements, for the operators that take it along an axis or along each sequence. */
#pragma once

#include "core/op/op.h"
#include "core/op/segments/segments.h"

enum { TD_SOFTMAX_COST = 4 }; /* the `cost` of such an operator */

/* Allocates the output like `x`, a view of the first input, which holds floats, and fills it. Each column of a segment
 * is a line. */
td_status td_call_softmax(td_call *call, const td_tensor *x, td_segments lines, bool gives_log);

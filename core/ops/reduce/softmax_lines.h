/* The softmax of lines of elements, for the operators that take it along an axis or along each sequence. */
#pragma once

#include "core/op/op.h"

enum { TD_SOFTMAX_COST = 8 }; /* the `cost` of such an operator */

/* `segments` runs of rows, each row of `width` elements. Each column of a segment is a line. */
typedef struct {
    size_t segments;
    const int64_t *offsets; /* segments + 1 rising row indices; or NULL, and each has `length` rows */
    size_t length, width;
    bool gives_log;
} td_softmax;

/* Allocates the output like `x`, which holds floats, and fills it. */
td_status td_call_softmax(td_call *call, const td_tensor *x, td_softmax lines);

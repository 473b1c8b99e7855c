/* For an operator whose output is a matrix of zeros with a few marks in each row, such as a one-hot. A plan may lay
 * that matrix in some columns of a later Concat's output, the join: see core/pipeline/passes/fusion.h. */
#pragma once

#include "core/op/op.h"

/* What a plan tells a marker, or the Concat, of their join. */
struct td_join {
    td_tensor *matrix; /* it has no data if the markers' outputs lie apart after all */
    int64_t width;
    int64_t first_column;  /* of a marker */
    bool opens;            /* the marker is the first to run */
    const bool *is_marked; /* for each input of the Concat */
};

/* Makes out[0] `rows` by `width` zeros of its dtype, in `join` unless that is NULL. *pitch gets the bytes from the
 * start of one row to the next. */
td_status td_call_zeros(td_call *call, const td_join *join, int64_t rows, int64_t width, size_t *pitch);

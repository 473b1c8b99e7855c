/* For an operator whose output is a matrix of zeros with a few marks in each row, such as a one-hot. In a pipeline
 * that matrix may be some columns of a later Concat's output: see core/pipeline/passes/fusion.h. */
#pragma once

#include "core/op/op.h"

/* Makes out[0] `rows` by `width` zeros of its dtype. *pitch gets the bytes from the start of one row to the next. */
td_status td_call_zeros(td_call *call, int64_t rows, int64_t width, size_t *pitch);

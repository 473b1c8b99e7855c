/* Inputs that hold one integer for each axis: shapes, bounds and steps. Their specs must ask for rank 1. */
#pragma once

#include "core/op/op.h"

typedef struct {
    int count; /* TD_UNKNOWN_RANK while the values are unknown */
    int64_t at[TD_MAX_RANK];
} td_axis_list;

/* The rank of a shape that this input holds, or TD_UNKNOWN_RANK. Of types, only one that `gives_rank` counts, as
 * Shape's does: a known rank can refuse a file or make HashedCross ragged, and other sizes must do neither. */
int td_call_shape_rank(const td_call *call, size_t input);

/* Serves both `infer` and `run`. */
td_status td_call_axis_list(td_call *call, size_t input, td_axis_list *list);

/* An input that names axes, in any order and each once. Its spec must ask for rank 1. */
#pragma once

#include "core/op/axis_list.h"

typedef struct {
    bool has[TD_MAX_RANK];
} td_axis_set;

/* Reads the values of the input as axes of a tensor of `rank`; negative ones count from the end. */
td_status td_call_axis_set(td_call *call, size_t input, int rank, td_axis_set *set);

/* An input that names axes, in any order and each once. Its spec must ask for rank 1. */
#pragma once

#include "core/op/axis_list.h"

typedef struct {
    bool has[TD_MAX_RANK];
} td_axis_set;

/* Reads the values of the input as axes of a tensor of `rank`; negative ones count from the end. */
td_status td_call_axis_set(td_call *call, size_t input, int rank, td_axis_set *set);

/* For `infer`, when the rank is unknown: whether axis 0 is certainly not among the axes. */
bool td_spares_first_axis(const td_axis_list *axes);

/* For `check_rows`: td_call_within_records for each axis that the input `axes` is known to name, or else for `all`. */
td_status td_call_axes_within_records(td_call *call, size_t input, size_t axes, bool all);

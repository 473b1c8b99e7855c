/* Lookup's unknown keys by column, which only a stored pipeline's metrics need. */
#pragma once

#include "core/op/op.h"

extern const td_op td_op_lookup;

/* For a call with a constant vocabulary, which has turned `x` into `ids`. Adds the unknown keys at each of the `width`
 * positions along axis 1 to counts[counter_of_column[position]]. */
void td_lookup_count_by_column(const td_call *call, const td_tensor *x, const int64_t *ids,
                               const size_t *counter_of_column, size_t width, uint64_t *counts);

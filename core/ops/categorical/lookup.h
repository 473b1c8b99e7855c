/* Lookup's unknown keys by column, which only a stored pipeline's metrics need. */
#pragma once

#include "core/op/op.h"

extern const td_op td_op_lookup;

/* For a call with a constant vocabulary, which has turned `x` into `ids`. Adds the unknown keys at each of the `width`
 * positions along axis 1 to counts[counter_of_column[position]]. */
void td_lookup_count_by_column(const td_call *call, const td_tensor *x, const int64_t *ids,
                               const size_t *counter_of_column, size_t width, uint64_t *counts);

enum { TD_LOOKUP_ARGS = 5 };

/* Whether a bound call is a Lookup in a constant vocabulary that refuses an unknown key. */
bool td_is_strict_lookup(const td_call *call);
/* Has such a call give the id -1 for each key that it would refuse, and count it as a miss. */
void td_lookup_relax(td_call *call, td_arg room[TD_LOOKUP_ARGS]);
td_status td_lookup_refuse_key(td_call *call, size_t i);

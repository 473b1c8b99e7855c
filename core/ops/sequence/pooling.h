/* The one set of reducers behind SequencePool and SequenceGroupPool, which take the same args. */
#pragma once

#include "core/op/op.h"

/* The input `q` is each operator's last. */
#define TD_POOL_QUANTILE_INPUT                                                                                         \
    { "q", "For `quantile`: from 0 to 1.", TD_ONLY(TD_FLOAT64), TD_IN_OPTIONAL, TD_RANK(0) }

extern const td_arg_spec td_pool_args[], td_group_pool_args[];

/* Checks the args against the first input, and gives out[0] its dtype. */
td_status td_pool_infer(td_call *call);
bool td_pool_sums(const td_call *call);
/* Makes out[0]: dense, with an item for each of the sequences, which have the first input's dtype. */
td_status td_pool(td_call *call, const td_tensor *sequences);

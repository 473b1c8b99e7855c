/* The variance and the quantiles of one row, which has an item at least. A NaN among them gives NaN. */
#pragma once

#include "core/op/op.h"

enum { TD_VARIANCE_NS = 2, TD_QUANTILE_NS = 8 }; /* for each item, which the caller charges */

/* With `rooted`, the standard deviation. NaN unless there are more items than `ddof`. */
td_status td_variance(td_call *call, const double *items, size_t count, int64_t ddof, bool rooted, double *result);
/* In linear time, whatever the items. `scratch` has room for twice `count`. */
td_status td_quantile(td_call *call, const double *items, size_t count, double q, double *scratch, double *result);

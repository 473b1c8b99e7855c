/* Statistics of any float dtype are worked out in float64, and rounded once. */
#pragma once

#include "core/op/op.h"

#include <math.h>

typedef struct {
    const double *items;
    double *results;
} td_doubles;

/* The elements of x, and room for those of out[0], which is allocated. For float64 they are the tensors' own. */
td_status td_doubles_start(td_call *call, const td_tensor *x, td_doubles *doubles);
/* Rounds the results into out[0]. */
td_status td_doubles_finish(td_call *call, const td_doubles *doubles);

td_status td_find_nan(td_call *call, const double *items, size_t count, bool *found);
/* Whether any item is finite, and so large or small that a sum of squares may leave float64's range. Such a row is
 * worked out in long double, whose range holds any. */
td_status td_find_vast_items(td_call *call, const double *items, size_t count, bool *found);

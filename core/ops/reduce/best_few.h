/* Finds the few greatest or least numbers of a line in one pass. A heap holds the best so far, and most numbers are
 * only compared, many at once, with the worst of those. */
#pragma once

#include "core/ops/sequence/sorter.h"

/* Nanoseconds for each number, at worst: that is when each is better than all before it. */
uint64_t td_best_few_cost(size_t k);

/* Leaves in `best` the first `k` of the `length` elements of `x` from `first` on, in the order that td_sorter_sort
 * would give. 0 < k <= length. */
td_status td_find_best_few(td_call *call, td_sort_entry *best, size_t k, const td_tensor *x, size_t first,
                           size_t length, bool largest);

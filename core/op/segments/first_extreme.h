/* Finds the first greatest or least of many numbers in one pass, with no branch on their values. */
#pragma once

#include "core/base/element.h"

#include <stddef.h>

/* Its position among the `count` elements at `x`, which are at most INT32_MAX. SIZE_MAX leaves the search to the
 * caller: they are too few, of a narrow or unsigned dtype, or may have a NaN. */
size_t td_first_extreme(const void *x, td_dtype dtype, size_t count, bool least);

/* A quick way from float32 and float64 to integers, which checks the range as it converts. */
#pragma once

#include "core/base/element.h"

/* True if `out` has the whole part of every value. False says nothing of the values, and leaves anything in `out`: one
 * may not fit, or there may be no quick way for these dtypes, this count or this instruction set. */
bool td_try_truncate(void *out, td_dtype to, const void *values, td_dtype from, size_t count);

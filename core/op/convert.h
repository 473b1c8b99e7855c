/* Converts between bool and number dtypes, as NumPy's astype does. */
#pragma once

#include "core/kernels/map.h"
#include "core/op/op.h"

/* `converted` gets the shape and lengths of the input; it is the same view if the dtype is already `dtype`. Integers
 * wrap. NaN or an out-of-range float to an integer is an error that names the row. */
td_status td_call_convert(td_call *call, size_t input, td_dtype dtype, td_tensor *converted);

/* The loop that does it, for two dtypes that differ. */
td_loop *td_cast_loop(td_dtype from, td_dtype to);

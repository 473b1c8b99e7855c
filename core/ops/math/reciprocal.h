/* Integer division by one divisor, as a multiplication. */
#pragma once

#include "core/kernels/map.h"

/* The loop for an integer dtype. It reads only the first divisor, which is neither 0 nor -1, and truncates. */
td_loop *td_reciprocal_loop(td_dtype dtype);

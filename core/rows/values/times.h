/* Timestamps, dates and durations of any format, as a declared input. */
#pragma once

#include "core/rows/values/gaps.h"
#include "core/tensor/time_scale.h"

/* Replaces a tensor of int64 counts by one of gaps->input's dtype: whole numbers of its "unit", floored, or ISO 8601
 * with the digits that the scale has. Elements that are marked in `gaps` may hold anything, and are left to
 * td_gaps_fill. The counts are never written to. */
td_status td_convert_times(td_tensor *tensor, td_time_scale scale, const td_place *place, td_gaps *gaps);

/* The same for int64 numbers that say nothing of their unit, and an input that screens those. */
td_status td_convert_counts(td_tensor *tensor, const td_place *place, td_gaps *gaps);

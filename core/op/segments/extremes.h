/* Finds where each column of each segment has its greatest or least element. NaN beats every number. */
#pragma once

#include "core/op/op.h"
#include "core/op/segments/segments.h"

typedef struct {
    td_segments segments;
    bool least;
    bool last;     /* wins a tie */
    int64_t empty; /* what a segment of no rows gives */
} td_extreme_search;

/* Writes a row of positions for each segment, counted from its start. */
td_status td_find_extremes(td_call *call, int64_t *positions, const td_tensor *x, td_extreme_search job);

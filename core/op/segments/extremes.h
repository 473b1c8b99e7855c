/* Finds where each column of each segment has its greatest or least element. NaN beats every number. */
#pragma once

#include "core/op/op.h"

typedef struct {
    size_t segments; /* these four are as in td_reduction */
    const int64_t *offsets;
    size_t length, width;
    bool least;
    bool last;     /* wins a tie */
    int64_t empty; /* what a segment of no rows gives */
} td_extreme_search;

/* Writes a row of positions for each segment, counted from its start. */
td_status td_find_extremes(td_call *call, int64_t *positions, const td_tensor *x, td_extreme_search job);

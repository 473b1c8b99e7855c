/* Reduces a window that slides along one row, in time that does not depend on the window. */
#pragma once

#include "core/op/op.h"

typedef enum { TD_ROLL_SUM, TD_ROLL_MEAN, TD_ROLL_MIN, TD_ROLL_MAX, TD_ROLL_STD, TD_ROLL_COUNT } td_roller;

enum { TD_ROLL_NS = 8 };          /* for each item, which the caller charges */
enum { TD_ROLL_TAIL_BYTES = 32 }; /* of scratch, for each item that a window may hold */

typedef struct {
    td_roller roller;
    uint64_t window;
    int64_t min_periods;
    void *tails; /* scratch */

    const double *items;
    const int64_t *times; /* never falling; or NULL, and the window counts items */
    size_t length;
    double *results;
} td_rolling;

td_status td_roll(td_call *call, const td_rolling *rolling);

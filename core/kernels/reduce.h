/* Reduces segments of rows, each to one row. Every column is folded from its first row to its last, so a result
 * depends neither on the instruction set nor on the other segments. A reduction over an axis of a dense tensor is
 * segments of one length, whose rows are the axes after it. */
#pragma once

#include "core/base/element.h"

typedef enum {
    TD_REDUCE_SUM,   /* from +0, in the dtype itself, but float16 in float32; integers wrap, and the first NaN stays */
    TD_REDUCE_MEAN,  /* floats only: the sum over the length */
    TD_REDUCE_SQRTN, /* floats only: the sum over the length's square root */
    TD_REDUCE_MAX,   /* these two give the last NaN if there is one, and otherwise the first of equal elements */
    TD_REDUCE_MIN,
    TD_REDUCE_PROD, /* as the sum, from 1 */
} td_reducer;

typedef struct {
    td_reducer reducer;
    td_dtype dtype; /* of TD_NUMBERS */
    size_t segments;
    const int64_t *offsets; /* segments + 1 rising row indices; or NULL, and each has `length` rows */
    size_t length;
    size_t width;      /* elements in a row */
    const void *empty; /* the element that a segment of no rows gives */
    /* Told of each tile of elements that is done, if set. Returning false ends the reduction. */
    bool (*proceed)(void *context, size_t elements);
    void *context;
} td_reduction;

/* Writes `segments` rows. False if `proceed` ended it. */
bool td_reduce(void *dst, const void *src, const td_reduction *reduction);

/* A transpose reduced to its simplest form, with no reference to the data. */
#pragma once

#include "core/kernels/kernels.h"

typedef struct {
    size_t extent;
    size_t src_stride, dst_stride; /* bytes */
} td_axis;

/* Some axes, innermost first, that are counted through as one index. */
typedef struct {
    int count;
    td_axis axes[TD_MAX_RANK];
    size_t size; /* the product of their extents */
} td_axis_group;

/* A batch of matrix transposes. `rows` are contiguous in dst and `columns` in src; both have no axes when the whole
 * tensor is one element. */
typedef struct {
    size_t element_bytes; /* grown to cover the trailing axes that stay in place */
    td_axis_group rows, columns, batch;
} td_permutation;

/* The axes of `side` after its innermost, then those of the batch. There is always one, if only of extent 1. */
td_axis_group td_permutation_outer_axes(const td_permutation *plan, const td_axis_group *side);

/* The shape must have elements. */
td_permutation td_permutation_simplify(size_t width, int rank, const int64_t *shape, const int *axes);

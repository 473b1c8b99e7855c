/* What a split of a decision tree makes of a value, and what its leaves add to. Both tree kernels share this. */
#pragma once

#include "core/base/inline.h"

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TD_GAP_GOES_LEFT = 1, TD_ZERO_IS_GAP = 2, TD_IS_CATEGORICAL = 4 };

/* The bound under TD_ZERO_IS_GAP is LightGBM's kZeroThreshold. */
TD_INLINE bool td_split_sees_gap(double x, bool zero_is_gap) {
    return zero_is_gap ? !(fabs(x) > (double)1e-35F) : x != x;
}

/* The category that x stands for if that is below `count`, which is at most 2^31; or else `count`. */
TD_INLINE uint32_t td_code_below(double x, uint32_t count) {
    return (uint32_t)(int64_t)(((x > -1) & (x < count)) ? x : count);
}

/* A matrix of float32 or float64. */
typedef struct {
    void *data;
    size_t columns;
    bool is_double;
} td_float_rows;

TD_INLINE td_float_rows td_rows_from(td_float_rows rows, size_t first) {
    rows.data = (char *)rows.data + first * rows.columns * (rows.is_double ? sizeof(double) : sizeof(float));
    return rows;
}

TD_INLINE double td_widened(td_float_rows rows, size_t i) {
    return rows.is_double ? ((const double *)rows.data)[i] : ((const float *)rows.data)[i];
}

/* Where some rows' results go. */
typedef struct {
    size_t rows;
    td_float_rows scores;
    int32_t *leaves; /* [rows, tree_count]; NULL if they are not wanted */
    size_t tree_count;
} td_tree_results;

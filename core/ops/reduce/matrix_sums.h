/* For each row of one matrix and each column of another, a sum with a term for each pair of their elements. Each sum
 * runs left to right, so neither the batch nor the instruction set changes its bits. */
#pragma once

#include "core/op/op.h"

/* Only products may be float32. */
typedef enum { TD_TERM_PRODUCT, TD_TERM_SQUARED_DIFFERENCE, TD_TERM_ABSOLUTE_DIFFERENCE } td_term;

/* `left` is [rows, depth], `right` is [depth, columns] and `out` is [rows, columns]. `depth` is not 0. */
typedef struct {
    const void *left, *right;
    void *out;
    size_t rows, depth, columns;
} td_matrices;

/* In the dtype of call->out. The caller has charged the work. */
td_status td_call_matrix_sums(td_call *call, const td_matrices *m, td_term term);

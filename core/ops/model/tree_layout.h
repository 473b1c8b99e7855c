/* What both packed forms of the trees are made from: the nodes in order, with their features and their codes. */
#pragma once

#include "core/ops/model/tree_tables.h"

/* A node is known here by its position in tables->order. */
typedef struct {
    const td_tree_tables *tables;
    const uint32_t *columns; /* that the splits read, rising. A feature is a position in this */
    size_t feature_count;
    const uint32_t *features; /* of each node that is a split */
} td_tree_layout;

/* Rows of the categories. */
typedef struct {
    uint32_t first, count;
    uint32_t code_count; /* one more than the greatest code; 0 if there is none */
} td_code_list;

td_status td_tree_layout_make(td_call *call, const td_tree_tables *tables, td_tree_layout *layout);
/* The codes that go left at a node of the tables. */
td_code_list td_codes_of(const td_tree_tables *tables, size_t node);

/* The feature that reads a column, or feature_count. */
static inline size_t td_feature_of_column(const td_tree_layout *layout, int64_t column) {
    size_t low = 0, count = layout->feature_count;
    for (; count > 1; count -= count / 2) low += count / 2 & -(size_t)(layout->columns[low + count / 2] <= column);
    return count > 0 && layout->columns[low] == column ? low : layout->feature_count;
}

static inline td_float_rows td_float_rows_of(const td_tensor *x) {
    return (td_float_rows){x->data, x->rank == 2 ? (size_t)x->shape[1] : 1, x->dtype == TD_FLOAT64};
}

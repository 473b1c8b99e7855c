/* Takes a block of rows through every split of a small tree, a vector of rows at a time and with no gather.
 *
 * The rows first become planes, of a byte for each row. A plane of numbers has each value's rank among its column's
 * thresholds. A plane of categories has a bit for each of eight splits.
 *
 * A tree's leaves are numbered from the left, and each row has a byte that starts at 0. The splits come in pre-order. A
 * row whose byte is the split's first leaf is at that split, and if it goes right it jumps over the left side's leaves.
 * A symmetric tree has one test for a whole level, so it keeps only its leftmost splits, and every row is at each.
 */
#pragma once

#include "core/kernels/isa.h"
#include "core/kernels/tree_split.h"

enum {
    TD_SCAN_ROWS = 128,
    TD_SCAN_LEAVES = 256,
    TD_SCAN_TREES = 4,      /* whose leaves are added together */
    TD_RANKS_IN_PLANE = 255 /* thresholds that one plane can tell apart */
};

/* Vectors compare signed bytes, so a plane holds rank + INT8_MIN. */
typedef struct {
    const int8_t *by_code; /* code_count + 1 bytes; NULL in a plane of numbers */
    uint32_t first_rank;
    int8_t gap;
    bool zero_is_gap;
} td_scan_plane;

typedef struct {
    uint32_t column, code_count;
    uint32_t threshold_count, first_plane, plane_count;
    const double *thresholds; /* rising */
} td_scan_feature;

/* A row goes right if (its byte & mask) > threshold. Each byte is here four times, since a load can spread 32 bits over
 * a vector, but takes a shuffle to spread 8. */
typedef struct {
    uint32_t plane_start;
    uint32_t mask, threshold, first_leaf, jump;
} td_scan_split;

typedef struct {
    uint32_t first_split, split_count;
    uint32_t first_leaf, target;
    bool is_symmetric;
} td_scan_tree;

typedef struct {
    const td_scan_feature *features;
    const td_scan_plane *planes;
    const td_scan_tree *trees;
    const td_scan_split *splits;
    td_float_rows values; /* a row for each leaf */
    const int32_t *numbers;
    size_t plane_count;
    bool has_codes;
} td_scan_trees;

/* `planes` has TD_SCAN_ROWS bytes for each plane, and is aligned to 64. */
typedef struct {
    /* Fills a feature's planes from dense rows. */
    void (*fill_planes)(const td_scan_trees *trees, size_t feature, td_float_rows x, size_t rows, int8_t *planes);
    /* The same for one value. `bytes` is that of its row in the first plane. */
    void (*place_value)(const td_scan_trees *trees, size_t feature, double x, int8_t *bytes);
    /* Adds up to TD_SCAN_TREES trees. */
    void (*add_trees)(const td_scan_trees *trees, size_t first, size_t count, const int8_t *planes,
                      td_tree_results results);
} td_scan_loops;

extern const td_scan_loops *const td_scan_loops_by_isa[TD_ISA_COUNT];

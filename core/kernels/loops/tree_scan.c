/* Compiled once for each instruction set. */
#include "core/kernels/tree_scan.h"

#include <string.h>

#ifdef __AVX2__
enum { VECTOR_BYTES = 32, FEW_THRESHOLDS = 40 };
#else
enum { VECTOR_BYTES = 16, FEW_THRESHOLDS = 12 };
#endif

typedef int8_t bytes __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef uint8_t leaf_bytes __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef uint32_t words __attribute__((vector_size(VECTOR_BYTES)));
typedef double doubles __attribute__((vector_size(VECTOR_BYTES), may_alias));
typedef int64_t counts __attribute__((vector_size(VECTOR_BYTES), may_alias));

enum { ROWS = TD_SCAN_ROWS, VECTORS = ROWS / VECTOR_BYTES, GROUP = 32 /* rows that are ranked together */ };

/* A value's rank is the number of thresholds below it. NaN has none below it. */
TD_INLINE void rank_by_counting(const td_scan_feature *feature, const double *x, int64_t *ranks) {
    enum { ABREAST = 4, VALUES = ABREAST * sizeof(doubles) / sizeof(double) };
    for (size_t first = 0; first < GROUP; first += VALUES) {
        counts below[ABREAST] = {0};
        for (size_t j = 0; j < feature->threshold_count; j++)
            for (size_t i = 0; i < ABREAST; i++)
                below[i] -= (counts)(((const doubles *)(x + first))[i] > feature->thresholds[j]);
        for (size_t i = 0; i < ABREAST; i++) ((counts *)(ranks + first))[i] = below[i];
    }
}

enum { BISECTED = 8 };

/* Each rank lies within `choices` of its pointer, and `choices` halves alike for all values. */
TD_INLINE void rank_by_bisecting(const td_scan_feature *feature, const double *x, int64_t *ranks, size_t count) {
    size_t low[BISECTED] = {0};
    for (size_t choices = feature->threshold_count + 1; choices > 1; choices -= choices / 2) {
        size_t half = choices / 2;
        const double *middle = feature->thresholds + half - 1;
        for (size_t i = 0; i < count; i++) {
            size_t higher = low[i] + half;
            __asm__("" : "+r"(higher)); /* keeps this a conditional move: a branch would be wrong half the time */
            low[i] = x[i] > middle[low[i]] ? higher : low[i];
        }
    }
    for (size_t i = 0; i < count; i++) ranks[i] = (int64_t)low[i];
}

TD_INLINE int8_t byte_of_rank(const td_scan_plane *plane, int32_t rank) {
    rank -= (int32_t)plane->first_rank;
    rank = rank < 0 ? 0 : rank;
    rank = rank > TD_RANKS_IN_PLANE ? TD_RANKS_IN_PLANE : rank;
    return (int8_t)(rank + INT8_MIN);
}

/* A block's values of one feature. Each array is filled up to a whole GROUP. */
typedef struct {
    _Alignas(VECTOR_BYTES) double x[ROWS];
    int64_t ranks[ROWS];
    uint32_t codes[ROWS];
    int8_t if_gap[2][ROWS]; /* by zero_is_gap */
} column;

TD_INLINE void read_column(double *restrict values, td_float_rows x, size_t at, size_t rows) {
    _Pragma("GCC unroll 4") for (size_t row = 0; row < rows; row++) values[row] = td_widened(x, row * x.columns + at);
}

static void rank_column(const td_scan_feature *feature, column *values, size_t rows) {
    if (feature->threshold_count <= FEW_THRESHOLDS)
        for (size_t row = 0; row < rows; row += GROUP) rank_by_counting(feature, values->x + row, values->ranks + row);
    else
        for (size_t row = 0; row < rows; row += BISECTED)
            rank_by_bisecting(feature, values->x + row, values->ranks + row, BISECTED);
}

TD_INLINE void find_gaps(column *values, size_t rows, bool zero_is_gap) {
    for (size_t row = 0; row < rows; row++)
        values->if_gap[zero_is_gap][row] = (int8_t)(td_split_sees_gap(values->x[row], zero_is_gap) ? -1 : 0);
}

static void fill_plane(td_scan_plane plane, const column *values, size_t rows, int8_t *restrict filled) {
    if (plane.by_code) {
        _Pragma("GCC unroll 8") for (size_t row = 0; row < rows; row++) filled[row] = plane.by_code[values->codes[row]];
    } else {
        for (size_t row = 0; row < rows; row++) filled[row] = byte_of_rank(&plane, (int32_t)values->ranks[row]);
    }
    const bytes *if_gap = (const bytes *)values->if_gap[plane.zero_is_gap];
    for (size_t i = 0; i < rows / VECTOR_BYTES; i++)
        ((bytes *)filled)[i] = (((bytes *)filled)[i] & ~if_gap[i]) | (if_gap[i] & plane.gap);
}

static void fill_planes(const td_scan_trees *trees, size_t number, td_float_rows x, size_t rows, int8_t *planes) {
    const td_scan_feature *feature = &trees->features[number];
    column values;
    if (x.is_double)
        read_column(values.x, (td_float_rows){x.data, x.columns, true}, feature->column, rows);
    else
        read_column(values.x, (td_float_rows){x.data, x.columns, false}, feature->column, rows);
    for (; rows % GROUP; rows++) values.x[rows] = 0;

    if (feature->threshold_count > 0) rank_column(feature, &values, rows);
    if (feature->code_count > 0)
        for (size_t row = 0; row < rows; row++) values.codes[row] = td_code_below(values.x[row], feature->code_count);
    find_gaps(&values, rows, false);
    bool knows_zeros = false;
    for (size_t i = feature->first_plane; i < feature->first_plane + feature->plane_count; i++) {
        if (trees->planes[i].zero_is_gap && !knows_zeros) {
            find_gaps(&values, rows, true);
            knows_zeros = true;
        }
        fill_plane(trees->planes[i], &values, rows, planes + i * ROWS);
    }
}

static void place_value(const td_scan_trees *trees, size_t number, double x, int8_t *row) {
    const td_scan_feature *feature = &trees->features[number];
    int64_t rank;
    rank_by_bisecting(feature, &x, &rank, 1);
    for (size_t i = feature->first_plane; i < feature->first_plane + feature->plane_count; i++) {
        const td_scan_plane *plane = &trees->planes[i];
        if (td_split_sees_gap(x, plane->zero_is_gap))
            row[i * ROWS] = plane->gap;
        else if (plane->by_code)
            row[i * ROWS] = plane->by_code[td_code_below(x, feature->code_count)];
        else
            row[i * ROWS] = byte_of_rank(plane, (int32_t)rank);
    }
}

TD_INLINE bytes spread(uint32_t repeated) {
    return (bytes)((words){0} + repeated);
}

TD_INLINE void find_leaves(const td_scan_split *split, size_t count, const int8_t *planes, uint8_t *leaves,
                           bool has_codes, bool is_symmetric) {
    leaf_bytes at[VECTORS] = {0};
    for (const td_scan_split *end = split + count; split < end; split++) {
        const bytes *plane = (const bytes *)(planes + split->plane_start);
        bytes mask = spread(has_codes ? split->mask : UINT32_MAX), threshold = spread(split->threshold);
        bytes first_leaf = spread(split->first_leaf), jump = spread(split->jump);
        for (size_t i = 0; i < VECTORS; i++) {
            bytes if_here = ((plane[i] & mask) > threshold) & jump;
            if (!is_symmetric) if_here &= (bytes)at[i] == first_leaf;
            at[i] += (leaf_bytes)if_here;
        }
    }
    for (size_t i = 0; i < VECTORS; i++) ((leaf_bytes *)leaves)[i] = at[i];
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_ADD(type)                                                                                               \
    static void add_##type(const td_scan_trees *trees, const td_scan_tree *tree, size_t count, uint8_t(*leaves)[ROWS], \
                           td_tree_results results) {                                                                  \
        const type *values = trees->values.data;                                                                       \
        type *restrict scores = results.scores.data;                                                                   \
        size_t width = trees->values.columns, stride = results.scores.columns;                                         \
        if (stride == 1 && count == TD_SCAN_TREES) {                                                                   \
            const type *terms[TD_SCAN_TREES];                                                                          \
            for (size_t i = 0; i < TD_SCAN_TREES; i++) {                                                               \
                terms[i] = values + tree[i].first_leaf;                                                                \
                __asm__("" : "+r"(terms[i])); /* or else first_leaf is added again for each row */                     \
            }                                                                                                          \
            for (size_t row = 0; row < results.rows; row++) {                                                          \
                type sum = scores[row];                                                                                \
                for (size_t i = 0; i < TD_SCAN_TREES; i++) sum += terms[i][leaves[i][row]];                            \
                scores[row] = sum;                                                                                     \
            }                                                                                                          \
            return;                                                                                                    \
        }                                                                                                              \
        for (size_t i = 0; i < count; i++)                                                                             \
            for (size_t k = 0; k < width; k++) {                                                                       \
                const type *terms = values + tree[i].first_leaf * width + k;                                           \
                type *sums = scores + tree[i].target + k;                                                              \
                for (size_t row = 0; row < results.rows; row++) sums[row * stride] += terms[leaves[i][row] * width];   \
            }                                                                                                          \
    }
// NOLINTEND(bugprone-macro-parentheses)
DEFINE_ADD(float)
DEFINE_ADD(double)

static void add_trees(const td_scan_trees *trees, size_t first, size_t count, const int8_t *planes,
                      td_tree_results results) {
    _Alignas(VECTOR_BYTES) uint8_t leaves[TD_SCAN_TREES][ROWS];
    const td_scan_tree *tree = trees->trees + first;
    for (size_t i = 0; i < count; i++) {
        const td_scan_split *splits = trees->splits + tree[i].first_split;
        if (tree[i].is_symmetric)
            find_leaves(splits, tree[i].split_count, planes, leaves[i], false, true);
        else if (trees->has_codes)
            find_leaves(splits, tree[i].split_count, planes, leaves[i], true, false);
        else
            find_leaves(splits, tree[i].split_count, planes, leaves[i], false, false);
    }
    (results.scores.is_double ? add_double : add_float)(trees, tree, count, leaves, results);
    if (!results.leaves) return;
    for (size_t row = 0; row < results.rows; row++)
        for (size_t i = 0; i < count; i++)
            results.leaves[row * results.tree_count + first + i] = trees->numbers[tree[i].first_leaf + leaves[i][row]];
}

TD_DEFINE_VARIANT(td_scan_loops, td_scan_loops_by_isa) = {
    .fill_planes = fill_planes,
    .place_value = place_value,
    .add_trees = add_trees,
};

/* The inputs of TreeEnsemble that describe its trees, and their checks. */
#pragma once

#include "core/kernels/tree_split.h"
#include "core/op/op.h"

/* The operator's inputs. Those from TD_TREE_ROOTS on are the tables. */
enum {
    TD_TREE_X,
    TD_TREE_ROOTS,
    TD_TREE_TARGETS,
    TD_TREE_FEATURES,
    TD_TREE_THRESHOLDS,
    TD_TREE_CHILDREN,
    TD_TREE_FLAGS,
    TD_TREE_VALUES,
    TD_TREE_BASE,
    TD_TREE_CATEGORIES,
    TD_TREE_INDICES,
};

/* Tables that have passed every check: each node that a root leads to is reached in one way only, and all of its
 * indices are in range. Other nodes are never read. */
typedef struct {
    size_t tree_count, node_count, category_count;
    size_t leaf_width, score_count; /* K and C */
    size_t width;                   /* one more than the last feature that a split reads */
    const int32_t *roots, *targets, *features;
    const int32_t (*children)[2];
    const int32_t (*categories)[2]; /* sorted */
    const double *thresholds;
    const td_tensor *flags, *values, *base;

    /* The nodes that are reached: tree by tree, and in each breadth first. */
    const int32_t *order;
    const uint32_t *starts; /* of each tree in `order`, and then its end */
    size_t reached_count, largest_tree;
} td_tree_tables;

enum { TD_GAP_FLAGS = TD_GAP_GOES_LEFT | TD_ZERO_IS_GAP };

static inline unsigned td_flags_of(const td_tree_tables *tables, size_t node) {
    return (unsigned)td_integer_at(tables->flags, node);
}

/* Whether all the tables are there, and not only their types. */
bool td_tree_tables_are_known(const td_call *call);
td_status td_tree_tables_read(td_call *call, td_tree_tables *tables);

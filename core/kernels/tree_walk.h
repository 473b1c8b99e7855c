/* Walks down many trees at once, so that the loads overlap and no branch depends on a value. It suits few rows, and
 * trees of any size.
 *
 * A row first becomes keys: one for each way in which the splits treat a column. A key has its gaps decided already, so
 * that a step is one comparison. */
#pragma once

#include "core/kernels/tree_split.h"

enum {
    TD_MOST_WALKERS = 512,
    TD_STEPS_IN_ROUND = 3,
    /* A set of codes below this is a mask. The next two bits stand for any other code, and for a gap. */
    TD_MASKED_CODES = 61,
};

typedef enum { TD_NUMBER_KEY, TD_MASK_KEY, TD_LIST_KEY } td_key_kind;

/* How to make one key. Its place in a row of keys tells its kind: numbers lie above 0, masks below, and lists below
 * those. At 0 lies INT64_MIN, which passes no threshold: the leaves read it. */
typedef struct {
    uint32_t column;
    int32_t place;
    uint8_t kind;
    bool zero_is_gap;
    int64_t gap; /* the key of a gap */
} td_tree_key;

typedef struct {
    union {
        int64_t threshold; /* a greater key goes right; or a mask of the keys that go left */
        struct {
            uint32_t first, count; /* of the categories */
        } list;
        struct {
            uint32_t row; /* of the values */
            int32_t number;
        } leaf;
    };
    int32_t place;
    uint32_t left; /* the right child is the next node. A leaf has itself here */
} td_walk_node;

typedef struct {
    const td_walk_node *nodes;
    const uint32_t *roots;
    const int32_t *targets;
    const int32_t (*categories)[2];
    td_float_rows values;
    const td_tree_key *keys; /* by rising column */
    size_t key_count;
    size_t places_below; /* 0 */
    int32_t lowest_mask;
} td_walk_trees;

/* Walker i takes row i % rows down tree first_tree + i / rows. */
typedef struct {
    size_t first_tree, trees, rows;
    size_t live_count;
    uint32_t at[TD_MOST_WALKERS];   /* its node */
    uint32_t keys[TD_MOST_WALKERS]; /* place 0 of its row, if there are several rows */
    uint16_t live[TD_MOST_WALKERS]; /* those that are not at a leaf yet */
} td_walkers;

enum { TD_LIST_GAP_LEFT = -1, TD_LIST_GAP_RIGHT = -2 };

/* An integer that orders as x does, and is neither the least nor the greatest. */
int64_t td_number_key(double x);
int64_t td_key_of(const td_tree_key *key, double x);

static inline size_t td_keys_in_row(const td_walk_trees *trees) {
    return trees->key_count + 1;
}

/* Fills a row of keys for each of the first rows of x. */
void td_make_keys(const td_walk_trees *trees, td_float_rows x, size_t rows, int64_t *keys);

void td_walkers_start(td_walkers *walkers, const td_walk_trees *trees, size_t first_tree, size_t count, size_t rows);
/* Takes each live walker TD_STEPS_IN_ROUND steps on. */
void td_walkers_advance(td_walkers *walkers, const td_walk_trees *trees, const int64_t *keys);
/* Adds the leaves that they have reached, in the order of the trees. */
void td_walkers_finish(const td_walkers *walkers, const td_walk_trees *trees, td_tree_results results);

/* What FeatureHash and MultiHot share: each turns a row's bag of keys, with optional weights, into one vector. */
#pragma once

#include "core/op/tiles.h"

/* The inputs of such an operator. */
enum { TD_BAG_KEYS, TD_BAG_WEIGHTS };

typedef struct {
    td_tensor keys;      /* ragged, with one flat list a row */
    const void *weights; /* one for each key, in the output's dtype; NULL if there are none */
    size_t pitch;        /* of the output's rows, in bytes */
} td_bags;

/* The output is a matrix of `dtype`, with `width` columns. */
td_status td_bags_infer(td_call *call, td_dtype dtype, int64_t width);
/* Reads the inputs, and allocates the output as a row of `width` zeros for each bag, as td_call_zeros does. */
td_status td_bags_open(td_call *call, const td_join *join, int64_t width, td_bags *bags);

/* Moves *row forward to the bag that holds `key`. Returns where that bag ends, or `limit` if that comes first. */
static inline size_t td_bag_end(const td_bags *bags, size_t key, size_t limit, size_t *row) {
    const int64_t *offsets = bags->keys.offsets;
    while ((size_t)offsets[*row + 1] <= key) (*row)++;
    size_t end = (size_t)offsets[*row + 1];
    return end < limit ? end : limit;
}

/* Finds the distinct keys of each sequence, by hashing. */
#pragma once

#include "core/op/op.h"

/* Groups are numbered through all the sequences, in order of first appearance. */
typedef struct {
    int64_t count;
    int64_t *offsets; /* of each sequence's groups, as in a ragged tensor */
    int64_t *firsts;  /* for each group, the position of its first key among all the keys; only if asked for */
} td_groups;

/* `keys` are sequences of integers or strings. `ids` gets the number of each one's group. */
td_status td_find_groups(td_call *call, const td_tensor *keys, bool needs_firsts, td_groups *groups, int64_t *ids);

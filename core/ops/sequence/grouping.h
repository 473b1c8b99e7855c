/* Finds the distinct keys of each sequence, by hashing. */
#pragma once

#include "core/op/op.h"

/* Groups are numbered through all the sequences, in order of first appearance. */
typedef struct {
    int64_t count;
    int64_t *offsets; /* of each sequence's groups, as in a ragged tensor */
    int64_t *firsts;  /* for each group, the position of its first key among all the keys */
    int64_t *sizes;   /* for each group, its keys */
} td_groups;

/* `keys` are sequences of integers or strings. `ids` gets each one's group, counted from the first of its sequence. */
td_status td_find_groups(td_call *call, const td_tensor *keys, td_groups *groups, int64_t *ids);

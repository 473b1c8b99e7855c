/* Packs trees for core/kernels/tree_walk.h. */
#pragma once

#include "core/kernels/tree_walk.h"
#include "core/ops/model/tree_layout.h"

typedef struct {
    td_walk_trees trees;
    const uint32_t *first_keys; /* of each feature, and then the count */
    uint64_t row_ns;            /* the work of one row, if each leaf is as likely as any other */
} td_walk_pack;

td_status td_walk_pack_make(td_call *call, const td_tree_layout *layout, td_walk_pack *pack);

/* Packs trees for core/kernels/tree_scan.h. */
#pragma once

#include "core/kernels/tree_scan.h"
#include "core/ops/model/tree_layout.h"

typedef struct {
    bool exists; /* not if a tree has too many leaves, or the pack would be far larger than the tables */
    td_scan_trees trees;
    uint64_t block_ns, row_ns; /* the work of any block, and of each row in it */
} td_scan_pack;

td_status td_scan_pack_make(td_call *call, const td_tree_layout *layout, td_scan_pack *pack);

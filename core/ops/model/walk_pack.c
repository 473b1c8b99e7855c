#include "core/ops/model/walk_pack.h"

enum { PACK_NS = 20, TREE_NS = 4, KEY_NS = 1 };

/* A way to treat a column is a kind of key, with the two flags for gaps. */
enum { WAYS_IN_KIND = TD_GAP_FLAGS + 1, WAYS = 3 * WAYS_IN_KIND };

static const int64_t gap_bit = (int64_t)1 << (TD_MASKED_CODES + 1);

/* Sets a split's threshold, and returns the way in which it treats its column. */
static unsigned pack_test(const td_tree_tables *tables, size_t node, td_walk_node *packed) {
    unsigned flags = td_flags_of(tables, node);
    if (!(flags & TD_IS_CATEGORICAL)) {
        packed->threshold = td_number_key(tables->thresholds[node]);
        return TD_NUMBER_KEY * WAYS_IN_KIND + flags;
    }
    td_code_list codes = td_codes_of(tables, node);
    if (codes.code_count > TD_MASKED_CODES) {
        packed->list.first = codes.first;
        packed->list.count = codes.count;
        return TD_LIST_KEY * WAYS_IN_KIND + (flags & TD_GAP_FLAGS);
    }
    packed->threshold = flags & TD_GAP_GOES_LEFT ? gap_bit : 0;
    for (size_t i = codes.first; i < codes.first + codes.count; i++)
        packed->threshold |= (int64_t)1 << tables->categories[i][1];
    return TD_MASK_KEY * WAYS_IN_KIND + (flags & TD_ZERO_IS_GAP);
}

/* Leaves each split's way in its `place`, and a bit for each way of a feature in `ways`. The order is breadth first, so
 * a tree's children are handed out in turn, and a level ends where its first node's children begin. */
static td_status pack_tree(td_call *call, const td_tree_layout *layout, size_t tree, td_walk_node *nodes,
                           uint32_t *ways, uint64_t *row_ns) {
    const td_tree_tables *tables = layout->tables;
    uint32_t first = tables->starts[tree], end = tables->starts[tree + 1], next = first + 1, level_end = next;
    uint64_t depth = 0, leaf_depths = 0;
    for (uint32_t i = first; i < end; i++) {
        if (i == level_end) {
            depth++;
            level_end = next;
        }
        size_t node = (size_t)tables->order[i];
        if (tables->features[node] < 0) {
            nodes[i] =
                (td_walk_node){.leaf = {(uint32_t)tables->children[node][0], tables->children[node][1]}, .left = i};
            leaf_depths += depth;
        } else {
            nodes[i].place = (int32_t)pack_test(tables, node, &nodes[i]);
            nodes[i].left = next;
            next += 2;
            ways[layout->features[i]] |= 1U << nodes[i].place;
        }
        TD_TRY(td_call_progress(call, PACK_NS));
    }
    *row_ns += TREE_NS + tables->leaf_width + leaf_depths / ((end - first + 1) / 2);
    return TD_OK;
}

static int64_t key_of_gap(unsigned way) {
    bool goes_left = way & TD_GAP_GOES_LEFT;
    switch (way / WAYS_IN_KIND) {
    case TD_NUMBER_KEY: return goes_left ? INT64_MIN : INT64_MAX;
    case TD_MASK_KEY: return gap_bit;
    default: return goes_left ? TD_LIST_GAP_LEFT : TD_LIST_GAP_RIGHT;
    }
}

static td_status pack_keys(td_call *call, const td_tree_layout *layout, const uint32_t *ways, td_walk_pack *pack) {
    int32_t counts[3] = {0};
    TD_FOR_TILES(tile, layout->feature_count, call) {
        for (size_t feature = tile.first; feature < tile.end; feature++)
            for (unsigned way = 0; way < WAYS; way++) counts[way / WAYS_IN_KIND] += (int32_t)(ways[feature] >> way & 1);
    }
    td_walk_trees *trees = &pack->trees;
    trees->lowest_mask = -counts[TD_MASK_KEY];
    trees->places_below = (size_t)counts[TD_MASK_KEY] + (size_t)counts[TD_LIST_KEY];
    TD_NEW(td_tree_key, keys, trees->places_below + (size_t)counts[TD_NUMBER_KEY], call->arena, call->err);
    TD_NEW(uint32_t, first_keys, layout->feature_count + 1, call->arena, call->err);

    int32_t places[] = {
        [TD_NUMBER_KEY] = 1, [TD_MASK_KEY] = trees->lowest_mask, [TD_LIST_KEY] = -(int32_t)trees->places_below};
    for (size_t feature = 0; feature < layout->feature_count; feature++) {
        for (unsigned way = 0; way < WAYS; way++)
            if (ways[feature] >> way & 1)
                keys[trees->key_count++] = (td_tree_key){layout->columns[feature], places[way / WAYS_IN_KIND]++,
                                                         way / WAYS_IN_KIND, way & TD_ZERO_IS_GAP, key_of_gap(way)};
        first_keys[feature + 1] = (uint32_t)trees->key_count;
        TD_TRY(td_call_progress(call, PACK_NS));
    }
    trees->keys = keys;
    pack->first_keys = first_keys;
    pack->row_ns += trees->key_count * KEY_NS;
    return TD_OK;
}

td_status td_walk_pack_make(td_call *call, const td_tree_layout *layout, td_walk_pack *pack) {
    const td_tree_tables *tables = layout->tables;
    TD_TRY(td_call_charge(call, tables->reached_count, PACK_NS));
    TD_NEW(td_walk_node, nodes, tables->reached_count, call->arena, call->err);
    TD_NEW(uint32_t, ways, layout->feature_count, call->arena, call->err);
    *pack = (td_walk_pack){.trees = {.nodes = nodes,
                                     .roots = tables->starts,
                                     .targets = tables->targets,
                                     .categories = tables->categories,
                                     .values = td_float_rows_of(tables->values)}};
    for (size_t tree = 0; tree < tables->tree_count; tree++)
        TD_TRY(pack_tree(call, layout, tree, nodes, ways, &pack->row_ns));
    TD_TRY(pack_keys(call, layout, ways, pack));

    TD_FOR_TILES(tile, tables->reached_count, call) {
        for (size_t i = tile.first; i < tile.end; i++) {
            if (nodes[i].left == i) continue;
            uint32_t feature = layout->features[i], ways_before = ways[feature] & ((1U << nodes[i].place) - 1);
            nodes[i].place = pack->trees.keys[pack->first_keys[feature] + __builtin_popcount(ways_before)].place;
        }
    }
    return TD_OK;
}

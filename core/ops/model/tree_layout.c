#include "core/ops/model/tree_layout.h"

#include "core/ops/sequence/sorter.h"

/* Replaces each node's column by its feature. Columns may be far too wide to index a table with, so they are sorted. */
static td_status number_features(td_call *call, uint32_t *columns, size_t count, size_t *feature_count) {
    td_arena mark = *call->arena;
    td_tensor all = {.dtype = TD_UINT32,
                     .rank = 1,
                     .shape = {(int64_t)count},
                     .ragged = true,
                     .batch = 1,
                     .offsets = (const int64_t[]){0, (int64_t)count},
                     .data = columns};
    td_sorter sorter;
    TD_TRY(td_sorter_start(&sorter, call, &all, false));
    TD_TRY(td_sorter_sort(&sorter, 0));
    TD_FOR_TILES(tile, count, call) {
        for (size_t i = tile.first; i < tile.end; i++) {
            uint32_t *column = &columns[sorter.entries[i].position];
            if (*column == UINT32_MAX) break; /* the leaves come last */
            *feature_count += !td_sorter_repeats(&sorter, i);
            *column = (uint32_t)*feature_count - 1;
        }
    }
    td_arena_free_since(call->arena, &mark);
    return TD_OK;
}

td_status td_tree_layout_make(td_call *call, const td_tree_tables *tables, td_tree_layout *layout) {
    size_t count = tables->reached_count, feature_count = 0;
    TD_NEW(uint32_t, features, count, call->arena, call->err);
    TD_FOR_TILES(tile, count, call) {
        for (size_t i = tile.first; i < tile.end; i++) features[i] = (uint32_t)tables->features[tables->order[i]];
    }
    TD_TRY(number_features(call, features, count, &feature_count));

    TD_NEW(uint32_t, columns, feature_count, call->arena, call->err);
    TD_FOR_TILES(tile, count, call) {
        for (size_t i = tile.first; i < tile.end; i++)
            if (features[i] != UINT32_MAX) columns[features[i]] = (uint32_t)tables->features[tables->order[i]];
    }
    *layout = (td_tree_layout){tables, columns, feature_count, features};
    return TD_OK;
}

static size_t categories_before(const td_tree_tables *tables, size_t node) {
    size_t low = 0;
    for (size_t high = tables->category_count; low < high;) {
        size_t middle = (low + high) / 2;
        if ((size_t)tables->categories[middle][0] < node)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

td_code_list td_codes_of(const td_tree_tables *tables, size_t node) {
    size_t first = categories_before(tables, node), end = categories_before(tables, node + 1);
    return (td_code_list){(uint32_t)first, (uint32_t)(end - first),
                          first < end ? (uint32_t)tables->categories[end - 1][1] + 1 : 0};
}

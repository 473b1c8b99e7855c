#include "core/ops/model/tree_predict.h"

#include "core/base/sizes.h"

enum { VALUE_NS = 20 };          /* to place one value of a sparse row */
enum { KEY_BYTES = 256 << 10 };  /* of the rows that walk together. They stay in the cache while the trees pass */
enum { ADDS_AT_ONCE = 1 << 20 }; /* between two polls */
enum { PLANE_ALIGNMENT = 64 };

typedef struct {
    td_call *call;
    const td_ensemble *ensemble;
    const td_tree_rows *rows;
    td_tree_results results;
} job;

td_status td_ensemble_make(td_call *call, const td_ensemble **made) {
    TD_NEW(td_ensemble, ensemble, 1, call->arena, call->err);
    *made = ensemble;
    TD_TRY(td_tree_tables_read(call, &ensemble->tables));
    TD_TRY(td_tree_layout_make(call, &ensemble->tables, &ensemble->layout));
    TD_TRY(td_walk_pack_make(call, &ensemble->layout, &ensemble->walk));
    return td_scan_pack_make(call, &ensemble->layout, &ensemble->scan);
}

static bool is_worth_scanning(const td_ensemble *ensemble, size_t rows) {
    const td_scan_pack *scan = &ensemble->scan;
    return scan->exists && scan->block_ns + rows * scan->row_ns < rows * ensemble->walk.row_ns;
}

/* The first rows are scanned, and the rest walked. */
static size_t count_scanned(const td_ensemble *ensemble, size_t rows) {
    if (!is_worth_scanning(ensemble, TD_SCAN_ROWS)) return 0;
    return is_worth_scanning(ensemble, rows % TD_SCAN_ROWS) ? rows : rows - rows % TD_SCAN_ROWS;
}

td_status td_ensemble_charge(td_call *call, const td_ensemble *ensemble, size_t rows) {
    size_t scanned = count_scanned(ensemble, rows);
    TD_TRY(td_call_charge(call, (scanned + TD_SCAN_ROWS - 1) / TD_SCAN_ROWS, ensemble->scan.block_ns));
    TD_TRY(td_call_charge(call, scanned, ensemble->scan.row_ns));
    return td_call_charge(call, rows - scanned, ensemble->walk.row_ns);
}

static td_tree_results results_of(const job *j, size_t first, size_t count) {
    td_tree_results all = j->results;
    return (td_tree_results){count, td_rows_from(all.scores, first),
                             all.leaves ? all.leaves + first * all.tree_count : NULL, all.tree_count};
}

static td_status fill_dense_planes(const job *j, size_t first, size_t count, int8_t *planes) {
    const td_scan_loops *loops = td_scan_loops_by_isa[td_isa_selected()];
    const td_scan_trees *trees = &j->ensemble->scan.trees;
    for (size_t feature = 0; feature < j->ensemble->layout.feature_count; feature++) {
        loops->fill_planes(trees, feature, td_rows_from(j->rows->x, first), count, planes);
        TD_TRY(td_call_progress(j->call, (uint64_t)trees->features[feature].plane_count * TD_SCAN_ROWS));
    }
    return TD_OK;
}

static td_status fill_sparse_planes(const job *j, size_t first, size_t count, int8_t *planes) {
    const td_scan_loops *loops = td_scan_loops_by_isa[td_isa_selected()];
    const td_scan_trees *trees = &j->ensemble->scan.trees;
    const td_tree_layout *layout = &j->ensemble->layout;
    const td_tree_rows *rows = j->rows;
    TD_FOR_TILES(tile, layout->feature_count, j->call) {
        for (size_t feature = tile.first; feature < tile.end; feature++)
            loops->place_value(trees, feature, rows->absent, planes);
    }
    TD_FOR_TILES(tile, trees->plane_count, j->call) {
        for (size_t i = tile.first; i < tile.end; i++)
            memset(planes + i * TD_SCAN_ROWS, planes[i * TD_SCAN_ROWS], TD_SCAN_ROWS);
    }
    for (size_t row = 0; row < count; row++)
        for (int64_t i = rows->offsets[first + row]; i < rows->offsets[first + row + 1]; i++) {
            size_t feature = td_feature_of_column(layout, rows->columns[i]);
            bool is_read = feature < layout->feature_count;
            if (is_read) loops->place_value(trees, feature, td_widened(rows->x, (size_t)i), planes + row);
            TD_TRY(td_call_progress(j->call, VALUE_NS + (is_read ? trees->features[feature].plane_count : 0)));
        }
    return TD_OK;
}

static td_status scan_rows(const job *j, size_t end) {
    const td_scan_loops *loops = td_scan_loops_by_isa[td_isa_selected()];
    const td_scan_trees *trees = &j->ensemble->scan.trees;
    int8_t *planes = td_arena_zeroed(j->call->arena, trees->plane_count + 1, TD_SCAN_ROWS, j->call->err);
    if (!planes) return td_failure(j->call->err);
    planes += -(uintptr_t)planes % PLANE_ALIGNMENT;

    size_t tree_count = j->results.tree_count;
    for (size_t first = 0; first < end; first += TD_SCAN_ROWS) {
        size_t count = td_min_size(TD_SCAN_ROWS, end - first);
        TD_TRY((j->rows->offsets ? fill_sparse_planes : fill_dense_planes)(j, first, count, planes));
        td_tree_results results = results_of(j, first, count);
        for (size_t tree = 0; tree < tree_count; tree += TD_SCAN_TREES) {
            loops->add_trees(trees, tree, td_min_size(TD_SCAN_TREES, tree_count - tree), planes, results);
            TD_TRY(td_call_progress(j->call, TD_SCAN_TREES * (TD_SCAN_ROWS * trees->values.columns)));
        }
    }
    return TD_OK;
}

/* Sets the keys of the columns that a sparse row has: from its values, or else back to those of an absent one. */
static td_status set_sparse_keys(const job *j, size_t row, bool to_absent, int64_t *keys) {
    const td_walk_pack *walk = &j->ensemble->walk;
    const td_tree_layout *layout = &j->ensemble->layout;
    const td_tree_rows *rows = j->rows;
    int64_t *places = keys + walk->trees.places_below;
    for (int64_t i = rows->offsets[row]; i < rows->offsets[row + 1]; i++) {
        TD_TRY(td_call_progress(j->call, VALUE_NS));
        size_t feature = td_feature_of_column(layout, rows->columns[i]);
        if (feature == layout->feature_count) continue;
        double x = to_absent ? rows->absent : td_widened(rows->x, (size_t)i);
        for (size_t key = walk->first_keys[feature]; key < walk->first_keys[feature + 1]; key++)
            places[walk->trees.keys[key].place] = td_key_of(&walk->trees.keys[key], x);
    }
    return TD_OK;
}

static td_status fill_absent_keys(const job *j, size_t rows, int64_t *keys) {
    const td_walk_trees *trees = &j->ensemble->walk.trees;
    int64_t *places = keys + trees->places_below;
    places[0] = INT64_MIN;
    TD_FOR_TILES(tile, trees->key_count, j->call) {
        for (size_t i = tile.first; i < tile.end; i++)
            places[trees->keys[i].place] = td_key_of(&trees->keys[i], j->rows->absent);
    }
    size_t stride = td_keys_in_row(trees);
    for (size_t row = 1; row < rows; row++) memcpy(keys + row * stride, keys, stride * sizeof *keys);
    return TD_OK;
}

static td_status walk_block(const job *j, const int64_t *keys, size_t most_walkers, td_tree_results results) {
    const td_walk_trees *trees = &j->ensemble->walk.trees;
    td_walkers walkers;
    size_t abreast = results.rows > 1 ? most_walkers / results.rows : most_walkers;
    for (size_t tree = 0; tree < results.tree_count; tree += abreast) {
        td_walkers_start(&walkers, trees, tree, td_min_size(abreast, results.tree_count - tree), results.rows);
        while (walkers.live_count > 0) {
            TD_TRY(td_call_progress(j->call, walkers.live_count * TD_STEPS_IN_ROUND));
            td_walkers_advance(&walkers, trees, keys);
        }
        td_walkers_finish(&walkers, trees, results);
        TD_TRY(td_call_progress(j->call, walkers.trees * walkers.rows * trees->values.columns));
    }
    return TD_OK;
}

static td_status walk_rows(const job *j, size_t first) {
    const td_walk_trees *trees = &j->ensemble->walk.trees;
    size_t stride = td_keys_in_row(trees), end = j->results.rows;
    size_t most_walkers = td_min_size(TD_MOST_WALKERS, ADDS_AT_ONCE / trees->values.columns + 1);
    size_t block = td_min_size(td_min_size(end - first, most_walkers), KEY_BYTES / sizeof(int64_t) / stride + 1);
    int64_t *keys = td_arena_alloc(j->call->arena, block * stride, sizeof *keys, j->call->err);
    if (!keys) return td_failure(j->call->err);
    bool is_sparse = j->rows->offsets;
    if (is_sparse) TD_TRY(fill_absent_keys(j, block, keys));

    for (; first < end; first += block) {
        size_t count = td_min_size(block, end - first);
        if (is_sparse)
            for (size_t row = 0; row < count; row++)
                TD_TRY(set_sparse_keys(j, first + row, false, keys + row * stride));
        else
            td_make_keys(trees, td_rows_from(j->rows->x, first), count, keys);
        TD_TRY(td_call_progress(j->call, count * stride));
        TD_TRY(walk_block(j, keys, most_walkers, results_of(j, first, count)));
        if (!is_sparse || first + count == end) continue;
        for (size_t row = 0; row < count; row++) TD_TRY(set_sparse_keys(j, first + row, true, keys + row * stride));
    }
    return TD_OK;
}

td_status td_ensemble_predict(td_call *call, const td_ensemble *ensemble, const td_tree_rows *rows,
                              td_tree_results results) {
    job j = {call, ensemble, rows, results};
    if (rows->offsets) TD_TRY(td_call_charge(call, (uint64_t)rows->offsets[results.rows], VALUE_NS));
    size_t scanned = count_scanned(ensemble, results.rows);
    if (scanned > 0) TD_TRY(scan_rows(&j, scanned));
    return scanned < results.rows ? walk_rows(&j, scanned) : TD_OK;
}

#include "core/ops/model/scan_pack.h"

#include "core/base/sizes.h"
#include "core/ops/sequence/sorter.h"

enum { PACK_NS = 30, SPLIT_NS = 2, PLANE_NS = 10, FEATURE_NS = 2 };
enum { SPLITS_IN_PLANE = 8 };

/* The pack grows with products: of codes and splits, and of leaves and their width. These bound them. */
enum { SPARE_BYTES = 1 << 20, CODE_BYTES_FOR_SPLIT = 256, WIDEST_LEAF = 1024, MOST_SPLITS = 1 << 24 };

typedef struct {
    td_call *call;
    const td_tree_layout *layout;
    const td_tree_tables *tables;
    size_t split_count, leaf_count, code_bytes;

    /* The pack. The counts and pointers after these say how far it is filled. */
    td_scan_feature *features;
    td_scan_plane *planes;
    td_scan_tree *trees;
    td_scan_split *splits;
    char *values;
    int32_t *numbers;
    size_t plane_count;
    double *free_thresholds;
    int8_t *free_codes;

    /* Scratch: the splits again, grouped by feature. */
    int64_t *offsets, *ends;
    double *thresholds; /* NaN if categorical, which sorts last */
    struct {
        uint32_t node, split;
    } * grouped;
} packer;

static uint32_t four_times(int byte) {
    return (uint8_t)byte * 0x01010101U;
}

static bool has_small_trees(const td_tree_tables *tables) {
    return tables->largest_tree < 2 * (size_t)TD_SCAN_LEAVES && tables->reached_count / 2 < MOST_SPLITS;
}

static bool has_modest_leaves(const packer *p) {
    return p->tables->leaf_width <= WIDEST_LEAF &&
           p->leaf_count * td_row_bytes(p->tables->values) <= td_tensor_bytes(p->tables->values) + SPARE_BYTES;
}

/* Counts each feature's codes, and the most bytes that their planes' tables can take. Until the planes are made, a
 * feature's plane_count has its categorical splits. */
static td_status count_codes(packer *p) {
    const td_tree_tables *tables = p->tables;
    for (size_t i = 0; i < tables->reached_count; i++) {
        size_t node = (size_t)tables->order[i];
        TD_TRY(td_call_progress(p->call, PACK_NS));
        if (tables->features[node] < 0 || !(td_flags_of(tables, node) & TD_IS_CATEGORICAL)) continue;
        td_scan_feature *feature = &p->features[p->layout->features[i]];
        size_t code_count = td_max_size(td_codes_of(tables, node).code_count, 1);
        feature->code_count = (uint32_t)td_max_size(feature->code_count, code_count);
        feature->plane_count++;
    }
    for (const td_scan_feature *feature = p->features; feature < p->features + p->layout->feature_count; feature++)
        if (feature->code_count > 0)
            p->code_bytes += ((size_t)feature->code_count + 1) * (feature->plane_count / SPLITS_IN_PLANE + 2);
    return TD_OK;
}

/* In a tree whose levels are full, and whose nodes are counted breadth first. */
static bool starts_level(size_t node) {
    return (node & (node + 1)) == 0;
}

/* Whether every level is full, and has one test of a number. */
static bool is_symmetric(const td_tree_tables *tables, const int32_t *order, size_t split_count) {
    for (size_t i = 0; i < split_count; i++) {
        int32_t node = order[i], peer = starts_level(i) ? node : order[i - 1];
        unsigned flags = td_flags_of(tables, node);
        if (tables->features[node] < 0 || flags & TD_IS_CATEGORICAL || flags != td_flags_of(tables, peer) ||
            tables->features[node] != tables->features[peer] || tables->thresholds[node] != tables->thresholds[peer])
            return false;
    }
    return starts_level(split_count);
}

static bool keeps_split(const td_scan_tree *tree, size_t node) {
    return !tree->is_symmetric || starts_level(node);
}

/* Gives each tree its place in the pack, and counts the splits that are kept: in all, and for each feature. */
static td_status place_trees(packer *p) {
    const td_tree_tables *tables = p->tables;
    for (size_t number = 0; number < tables->tree_count; number++) {
        size_t start = tables->starts[number], count = tables->starts[number + 1] - start;
        td_scan_tree *tree = &p->trees[number];
        *tree = (td_scan_tree){.first_split = (uint32_t)p->split_count,
                               .first_leaf = (uint32_t)(start + number) / 2,
                               .target = (uint32_t)tables->targets[number],
                               .is_symmetric = is_symmetric(tables, tables->order + start, count / 2)};
        for (size_t i = 0; i < count; i++) {
            if (tables->features[tables->order[start + i]] < 0 || !keeps_split(tree, i)) continue;
            tree->split_count++;
            p->offsets[p->layout->features[start + i] + 1]++;
        }
        p->split_count += tree->split_count;
        TD_TRY(td_call_progress(p->call, count * PACK_NS));
    }
    return TD_OK;
}

/* Packs all that does not depend on the planes. */
static td_status pack_tree(packer *p, size_t number) {
    const td_tree_tables *tables = p->tables;
    size_t start = tables->starts[number], count = tables->starts[number + 1] - start;
    const int32_t *order = tables->order + start;
    const td_scan_tree *tree = &p->trees[number];

    /* The order is breadth first, so children come in pairs, in the order of their parents. */
    struct {
        uint16_t leaves, left, first_leaf, split;
    } nodes[2 * TD_SCAN_LEAVES];
    for (size_t i = count, left = count; i-- > 0;) {
        nodes[i].leaves = 1;
        nodes[i].left = nodes[i].first_leaf = nodes[i].split = 0;
        if (tables->features[order[i]] < 0) continue;
        left -= 2;
        nodes[i].left = (uint16_t)left;
        nodes[i].leaves = nodes[left].leaves + nodes[left + 1].leaves;
    }

    size_t row_bytes = td_row_bytes(tables->values);
    for (size_t i = 0; i < count; i++) {
        size_t left = nodes[i].left, leaf = (size_t)tree->first_leaf + nodes[i].first_leaf;
        if (left == 0) {
            const int32_t *row_and_number = tables->children[order[i]];
            memcpy(p->values + leaf * row_bytes, (const char *)tables->values->data + row_and_number[0] * row_bytes,
                   row_bytes);
            p->numbers[leaf] = row_and_number[1];
            continue;
        }
        nodes[left].first_leaf = nodes[i].first_leaf;
        nodes[left].split = nodes[i].split + 1;
        nodes[left + 1].first_leaf = nodes[i].first_leaf + nodes[left].leaves;
        nodes[left + 1].split = nodes[i].split + nodes[left].leaves;
        if (!keeps_split(tree, i)) continue;

        size_t split = (size_t)tree->first_split + nodes[i].split,
               at = (size_t)p->ends[p->layout->features[start + i]]++;
        p->splits[split] =
            (td_scan_split){.first_leaf = four_times(nodes[i].first_leaf), .jump = four_times(nodes[left].leaves)};
        p->grouped[at].node = (uint32_t)order[i];
        p->grouped[at].split = (uint32_t)split;
        p->thresholds[at] = td_flags_of(tables, order[i]) & TD_IS_CATEGORICAL ? NAN : tables->thresholds[order[i]];
    }
    return td_call_progress(p->call, count * (PACK_NS + row_bytes));
}

/* The planes that a feature's next split may share. */
typedef struct {
    td_scan_plane *of_numbers[TD_GAP_FLAGS + 1]; /* by the flags */
    struct {
        td_scan_plane *plane;
        int8_t *by_code;
        unsigned bits_taken;
    } of_codes[2]; /* by zero_is_gap */
} open_planes;

static uint32_t start_of(const packer *p, const td_scan_plane *plane) {
    return (uint32_t)(plane - p->planes) * TD_SCAN_ROWS;
}

/* Takes a feature's splits by rising threshold. */
static void pack_number_test(packer *p, td_scan_feature *feature, open_planes *open, size_t node,
                             td_scan_split *split) {
    double threshold = p->tables->thresholds[node];
    if (feature->threshold_count == 0 || threshold != p->free_thresholds[-1]) {
        *p->free_thresholds++ = threshold;
        feature->threshold_count++;
    }
    uint32_t rank = feature->threshold_count - 1;
    unsigned flags = td_flags_of(p->tables, node);
    td_scan_plane **plane = &open->of_numbers[flags];
    if (!*plane || rank - (*plane)->first_rank >= TD_RANKS_IN_PLANE) {
        *plane = &p->planes[p->plane_count++];
        **plane = (td_scan_plane){NULL, rank, flags & TD_GAP_GOES_LEFT ? INT8_MIN : INT8_MAX, flags & TD_ZERO_IS_GAP};
    }
    split->plane_start = start_of(p, *plane);
    split->mask = UINT32_MAX;
    split->threshold = four_times((int)(rank - (*plane)->first_rank) + INT8_MIN);
}

/* A bit is set for the codes that go right. The sign bit makes a byte less, not greater, so it is set for the rest. */
static void pack_code_test(packer *p, const td_scan_feature *feature, open_planes *open, size_t node,
                           td_scan_split *split) {
    unsigned flags = td_flags_of(p->tables, node);
    bool zero_is_gap = flags & TD_ZERO_IS_GAP;
    if (open->of_codes[zero_is_gap].bits_taken++ % SPLITS_IN_PLANE == 0) {
        open->of_codes[zero_is_gap].plane = &p->planes[p->plane_count];
        open->of_codes[zero_is_gap].by_code = memset(p->free_codes, INT8_MAX, (size_t)feature->code_count + 1);
        p->planes[p->plane_count++] = (td_scan_plane){p->free_codes, 0, INT8_MAX, zero_is_gap};
        p->free_codes += (size_t)feature->code_count + 1;
    }
    td_scan_plane *plane = open->of_codes[zero_is_gap].plane;
    int8_t *by_code = open->of_codes[zero_is_gap].by_code;
    int bit = 1 << (open->of_codes[zero_is_gap].bits_taken - 1) % SPLITS_IN_PLANE;
    td_code_list codes = td_codes_of(p->tables, node);
    for (size_t i = codes.first; i < codes.first + codes.count; i++) {
        int8_t *byte = &by_code[p->tables->categories[i][1]];
        *byte = (int8_t)((*byte & ~bit) | (bit & ~INT8_MAX));
    }
    if (flags & TD_GAP_GOES_LEFT) plane->gap = (int8_t)(plane->gap ^ bit);
    split->plane_start = start_of(p, plane);
    split->mask = four_times(bit);
    split->threshold = four_times(bit > INT8_MAX ? -1 : 0);
}

static td_status pack_feature(packer *p, td_sorter *sorter, size_t number) {
    td_scan_feature *feature = &p->features[number];
    feature->column = p->layout->columns[number];
    feature->thresholds = p->free_thresholds;
    feature->first_plane = (uint32_t)p->plane_count;
    open_planes open = {0};
    TD_TRY(td_sorter_sort(sorter, (int64_t)number));
    for (int64_t i = 0; i < p->offsets[number + 1] - p->offsets[number]; i++) {
        int64_t at = sorter->entries[i].position;
        td_scan_split *split = &p->splits[p->grouped[at].split];
        if (isnan(p->thresholds[at]))
            pack_code_test(p, feature, &open, p->grouped[at].node, split);
        else
            pack_number_test(p, feature, &open, p->grouped[at].node, split);
        TD_TRY(td_call_progress(p->call, PACK_NS));
    }
    feature->plane_count = (uint32_t)p->plane_count - feature->first_plane;
    return TD_OK;
}

/* Sets `member` of the packer to zeroed items, or returns the failure. */
#define ALLOCATE(member, count)                                                                                        \
    if (!(p->member = td_arena_zeroed(p->call->arena, count, sizeof *p->member, p->call->err)))                        \
    return td_failure(p->call->err)

static td_status group_splits(packer *p) {
    size_t feature_count = p->layout->feature_count;
    ALLOCATE(ends, feature_count);
    ALLOCATE(thresholds, p->split_count);
    ALLOCATE(grouped, p->split_count);
    for (size_t feature = 0; feature < feature_count; feature++) {
        p->ends[feature] = p->offsets[feature];
        p->offsets[feature + 1] += p->offsets[feature];
    }
    for (size_t tree = 0; tree < p->tables->tree_count; tree++) TD_TRY(pack_tree(p, tree));
    return TD_OK;
}

static td_status fill(packer *p) {
    /* A feature starts a plane for each way to treat gaps: four for numbers, and two for codes. */
    size_t feature_count = p->layout->feature_count;
    ALLOCATE(planes, td_min_size(p->split_count, 6 * feature_count + p->split_count / SPLITS_IN_PLANE + 1));
    ALLOCATE(splits, p->split_count);
    ALLOCATE(values, p->leaf_count * td_row_bytes(p->tables->values));
    ALLOCATE(numbers, p->leaf_count);
    ALLOCATE(free_thresholds, p->split_count);
    ALLOCATE(free_codes, p->code_bytes);

    td_arena mark = *p->call->arena;
    TD_TRY(group_splits(p));
    td_tensor thresholds = {.dtype = TD_FLOAT64,
                            .rank = 1,
                            .shape = {(int64_t)p->split_count},
                            .ragged = true,
                            .batch = (int64_t)feature_count,
                            .offsets = p->offsets,
                            .data = p->thresholds};
    td_sorter sorter;
    TD_TRY(td_sorter_start(&sorter, p->call, &thresholds, false));
    for (size_t feature = 0; feature < feature_count; feature++) TD_TRY(pack_feature(p, &sorter, feature));
    td_arena_free_since(p->call->arena, &mark);
    return TD_OK;
}

td_status td_scan_pack_make(td_call *call, const td_tree_layout *layout, td_scan_pack *pack) {
    const td_tree_tables *tables = layout->tables;
    packer *p = &(packer){call, layout, tables, .leaf_count = (tables->reached_count + tables->tree_count) / 2};
    *pack = (td_scan_pack){0};
    if (!has_small_trees(tables) || !has_modest_leaves(p)) return TD_OK;
    TD_TRY(td_call_charge(call, tables->reached_count, PACK_NS));
    ALLOCATE(features, layout->feature_count);
    ALLOCATE(trees, tables->tree_count);
    ALLOCATE(offsets, layout->feature_count + 1);
    TD_TRY(place_trees(p));
    TD_TRY(count_codes(p));
    if (p->code_bytes > SPARE_BYTES + p->split_count * CODE_BYTES_FOR_SPLIT) return TD_OK;
    TD_TRY(fill(p));

    td_float_rows values = td_float_rows_of(tables->values);
    values.data = p->values;
    *pack = (td_scan_pack){
        .exists = true,
        .trees = {p->features, p->planes, p->trees, p->splits, values, p->numbers, p->plane_count, p->code_bytes > 0},
        .block_ns = p->split_count * SPLIT_NS + p->plane_count * PLANE_NS,
        .row_ns = layout->feature_count * FEATURE_NS + tables->tree_count * tables->leaf_width / 2};
    return TD_OK;
}

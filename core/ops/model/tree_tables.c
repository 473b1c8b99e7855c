#include "core/ops/model/tree_tables.h"

#include "core/base/sizes.h"

#include <inttypes.h>
#include <math.h>

enum { CHECK_NS = 10 };        /* for a node, a tree or a category */
enum { MOST_ITEMS = 1 << 28 }; /* in a table; so sums of a few counts fit in int32 */
enum { ALL_FLAGS = TD_GAP_FLAGS | TD_IS_CATEGORICAL };

bool td_tree_tables_are_known(const td_call *call) {
    for (size_t input = TD_TREE_ROOTS; input <= TD_TREE_CATEGORIES; input++)
        if (call->in[input] && td_is_type(call->in[input])) return false;
    return true;
}

static const char *name_of(const td_call *call, size_t input) {
    return call->op->inputs[input].name;
}

static td_status check_same_rows(td_call *call, size_t input, size_t other) {
    int64_t rows = call->in[input]->shape[0], wanted = call->in[other]->shape[0];
    if (rows == wanted) return TD_OK;
    return td_fail_input(call, input, TD_ERR_SHAPE, TD_PLAIN " has %" PRId64 " rows but " TD_PLAIN " has %" PRId64,
                         name_of(call, input), rows, name_of(call, other), wanted);
}

static td_status check_pairs(td_call *call, size_t input) {
    if (!call->in[input] || call->in[input]->shape[1] == 2) return TD_OK;
    return td_fail_input(call, input, TD_ERR_SHAPE, TD_PLAIN " must have 2 columns, but has shape %s",
                         name_of(call, input), td_shape_text(call->in[input]).text);
}

static td_status check_shapes(td_call *call) {
    for (size_t input = TD_TREE_ROOTS; input <= TD_TREE_CATEGORIES; input++)
        if (call->in[input] && td_tensor_count(call->in[input]) > MOST_ITEMS)
            return td_fail_input(call, input, TD_ERR_TOO_LARGE, TD_PLAIN " has more than 2^28 elements",
                                 name_of(call, input));
    TD_TRY(check_same_rows(call, TD_TREE_TARGETS, TD_TREE_ROOTS));
    TD_TRY(check_same_rows(call, TD_TREE_THRESHOLDS, TD_TREE_FEATURES));
    TD_TRY(check_same_rows(call, TD_TREE_CHILDREN, TD_TREE_FEATURES));
    TD_TRY(check_same_rows(call, TD_TREE_FLAGS, TD_TREE_FEATURES));
    TD_TRY(check_pairs(call, TD_TREE_CHILDREN));
    TD_TRY(check_pairs(call, TD_TREE_CATEGORIES));
    int64_t leaf_width = call->in[TD_TREE_VALUES]->shape[1], score_count = call->in[TD_TREE_BASE]->shape[0];
    if (leaf_width >= 1 && leaf_width <= score_count) return TD_OK;
    return td_fail_input(call, TD_TREE_VALUES, TD_ERR_SHAPE,
                         "values has %" PRId64 " columns, but needs at least 1, and no more than the %" PRId64
                         " scores of base",
                         leaf_width, score_count);
}

/* An integer table as int32. It is a copy only if it has another dtype. */
static td_status read_integers(td_call *call, size_t input, const int32_t **integers) {
    const td_tensor *table = call->in[input];
    if (!table) return TD_OK;
    *integers = table->data;
    if (table->dtype == TD_INT32) return TD_OK;
    size_t count = td_tensor_count(table);
    TD_NEW(int32_t, narrowed, count, call->arena, call->err);
    TD_FOR_TILES(tile, count, call) {
        for (size_t i = tile.first; i < tile.end; i++) {
            int64_t value = td_index_at(table, i);
            if (value < INT32_MIN || value > INT32_MAX) return td_fail_element(call, input, i, "does not fit in int32");
            narrowed[i] = (int32_t)value;
        }
    }
    *integers = narrowed;
    return TD_OK;
}

static bool is_below(int32_t index, size_t count) {
    return index >= 0 && (size_t)index < count;
}

static td_status check_categories(td_call *call, const td_tree_tables *tables) {
    if (!tables->categories) return TD_OK;
    TD_FOR_TILES(tile, tables->category_count, call) {
        for (size_t i = tile.first; i < tile.end; i++) {
            const int32_t *pair = tables->categories[i], *before = tables->categories[i > 0 ? i - 1 : 0];
            if (!is_below(pair[0], tables->node_count))
                return td_fail_element(call, TD_TREE_CATEGORIES, 2 * i, "is not a node: there are %zu",
                                       tables->node_count);
            if (pair[1] < 0) return td_fail_element(call, TD_TREE_CATEGORIES, 2 * i + 1, "is a negative code");
            if (pair[0] < before[0] || (pair[0] == before[0] && pair[1] < before[1]))
                return td_fail_element(call, TD_TREE_CATEGORIES, 2 * i + (pair[0] == before[0]),
                                       "is less than the one above it; sort the rows by node, and then by code");
        }
    }
    return TD_OK;
}

/* The nodes that the roots lead to, in the order in which they were found. */
typedef struct {
    bool *is_reached;
    int32_t *nodes;
    size_t count;
} search;

/* Follows element i of roots or children, which names `node`. */
static td_status reach(td_call *call, const td_tree_tables *tables, search *found, size_t input, size_t i,
                       int32_t node) {
    if (!is_below(node, tables->node_count))
        return td_fail_element(call, input, i, "is not a node: there are %zu", tables->node_count);
    if (found->is_reached[node])
        return td_fail_element(call, input, i, "is reached twice; trees may neither share a node nor have a cycle");
    found->is_reached[node] = true;
    found->nodes[found->count++] = node;
    return TD_OK;
}

static td_status check_node(td_call *call, td_tree_tables *tables, search *found, size_t node) {
    int32_t feature = tables->features[node];
    if (feature == -1) {
        if (is_below(tables->children[node][0], (size_t)tables->values->shape[0])) return TD_OK;
        return td_fail_element(call, TD_TREE_CHILDREN, 2 * node, "is not a row of values, which has %" PRId64,
                               tables->values->shape[0]);
    }
    if (feature < 0) return td_fail_element(call, TD_TREE_FEATURES, node, "is neither a column nor -1, for a leaf");
    if (td_integer_at(tables->flags, node) & ~ALL_FLAGS)
        return td_fail_element(call, TD_TREE_FLAGS, node, "is not a sum of the flags 1, 2 and 4");
    if (isnan(tables->thresholds[node]) && !(td_flags_of(tables, node) & TD_IS_CATEGORICAL))
        return td_fail_element(call, TD_TREE_THRESHOLDS, node, "cannot be a threshold");
    tables->width = td_max_size(tables->width, (size_t)feature + 1);
    for (size_t side = 0; side < 2; side++)
        TD_TRY(reach(call, tables, found, TD_TREE_CHILDREN, 2 * node + side, tables->children[node][side]));
    return TD_OK;
}

static td_status check_trees(td_call *call, td_tree_tables *tables) {
    TD_NEW(int32_t, nodes, tables->node_count, call->arena, call->err);
    TD_NEW(uint32_t, starts, tables->tree_count + 1, call->arena, call->err);
    td_arena mark = *call->arena;
    TD_NEW(bool, is_reached, tables->node_count, call->arena, call->err);
    search found = {is_reached, nodes, 0};
    for (size_t tree = 0, checked = 0; tree < tables->tree_count; tree++) {
        if (!is_below(tables->targets[tree], tables->score_count - tables->leaf_width + 1))
            return td_fail_element(call, TD_TREE_TARGETS, tree, "is out of range: base has %zu scores, and a leaf %zu",
                                   tables->score_count, tables->leaf_width);
        TD_TRY(reach(call, tables, &found, TD_TREE_ROOTS, tree, tables->roots[tree]));
        for (; checked < found.count; checked++) {
            TD_TRY(check_node(call, tables, &found, (size_t)nodes[checked]));
            TD_TRY(td_call_progress(call, CHECK_NS));
        }
        starts[tree + 1] = (uint32_t)found.count;
        tables->largest_tree = td_max_size(tables->largest_tree, found.count - starts[tree]);
    }
    tables->order = nodes;
    tables->starts = starts;
    tables->reached_count = found.count;
    td_arena_free_since(call->arena, &mark);
    return TD_OK;
}

td_status td_tree_tables_read(td_call *call, td_tree_tables *tables) {
    TD_TRY(check_shapes(call));
    const td_tensor *const *in = call->in;
    *tables = (td_tree_tables){.tree_count = (size_t)in[TD_TREE_ROOTS]->shape[0],
                               .node_count = (size_t)in[TD_TREE_FEATURES]->shape[0],
                               .category_count = in[TD_TREE_CATEGORIES] ? (size_t)in[TD_TREE_CATEGORIES]->shape[0] : 0,
                               .leaf_width = (size_t)in[TD_TREE_VALUES]->shape[1],
                               .score_count = (size_t)in[TD_TREE_BASE]->shape[0],
                               .thresholds = in[TD_TREE_THRESHOLDS]->data,
                               .flags = in[TD_TREE_FLAGS],
                               .values = in[TD_TREE_VALUES],
                               .base = in[TD_TREE_BASE]};
    TD_TRY(td_call_charge(call, tables->tree_count + tables->node_count + tables->category_count, CHECK_NS));

    const int32_t *children = NULL, *categories = NULL;
    TD_TRY(read_integers(call, TD_TREE_ROOTS, &tables->roots));
    TD_TRY(read_integers(call, TD_TREE_TARGETS, &tables->targets));
    TD_TRY(read_integers(call, TD_TREE_FEATURES, &tables->features));
    TD_TRY(read_integers(call, TD_TREE_CHILDREN, &children));
    TD_TRY(read_integers(call, TD_TREE_CATEGORIES, &categories));
    tables->children = (const int32_t(*)[2])children;
    tables->categories = (const int32_t(*)[2])categories;
    TD_TRY(check_categories(call, tables));
    return check_trees(call, tables);
}

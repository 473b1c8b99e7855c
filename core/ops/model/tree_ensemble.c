#include "core/ops/model/tree_tables.h"
#include "core/ops/sequence/items.h"

#include <inttypes.h>
#include <math.h>

enum { X = TD_TREE_X, INDICES = TD_TREE_INDICES };
enum { ABSENT };
enum { ZERO, GAP };
enum { SCORES, LEAVES };
enum { STEP_NS = 4, TREE_NS = 30 };

static td_status check_form(td_call *call) {
    const td_tensor *x = call->in[X];
    if (call->in[INDICES]) {
        TD_TRY(td_infer_flat_sequences(call, X));
        return td_infer_flat_sequences(call, INDICES);
    }
    if (x->ragged)
        return td_fail_input(call, X, TD_ERR_SHAPE,
                             "x is ragged; give rows of one length, or give indices to say each value's column");
    if (x->rank == 2 || x->rank == TD_UNKNOWN_RANK) return TD_OK;
    return td_fail_input(call, X, TD_ERR_SHAPE, "x must be rows of features, of rank 2, but has rank %d", x->rank);
}

static int64_t length_of(const td_tensor *list) {
    return list->rank == 1 ? list->shape[0] : TD_UNKNOWN_SIZE;
}

static td_status tree_ensemble_infer(td_call *call) {
    TD_TRY(check_form(call));
    const td_tensor *base = call->in[TD_TREE_BASE];
    int64_t rows = td_sequences_type(call->in[X]).batch;
    call->out[SCORES] = (td_tensor){.dtype = base->dtype, .rank = 2, .shape = {rows, length_of(base)}};
    call->out[LEAVES] = (td_tensor){.dtype = TD_INT32, .rank = 2, .shape = {rows, length_of(call->in[TD_TREE_ROOTS])}};
    if (!td_tree_tables_are_known(call)) return TD_OK;
    TD_NEW(td_tree_tables, tables, 1, call->arena, call->err);
    call->prepared = tables;
    return td_tree_tables_read(call, tables);
}

/* Dense rows, or sequences of values with those of their columns. */
typedef struct {
    td_tensor x, indices;
    bool is_sparse;
    size_t count;
    double absent;
} rows;

static td_status check_indices(td_call *call, const td_tensor *indices) {
    const int64_t *columns = indices->data;
    for (int64_t row = 0; row < indices->batch; row++) {
        size_t first = (size_t)indices->offsets[row], end = (size_t)indices->offsets[row + 1];
        if (first < end && columns[first] < 0) return td_fail_element(call, INDICES, first, "is a negative column");
        for (size_t i = first + 1; i < end; i++)
            if (columns[i] <= columns[i - 1])
                return td_fail_element(call, INDICES, i, "is not above the one before it; a row's columns must rise");
        TD_TRY(td_call_progress(call, TD_SEQUENCE_NS + end - first));
    }
    return TD_OK;
}

static td_status read_rows(td_call *call, size_t width, rows *given) {
    TD_TRY(check_form(call));
    *given = (rows){.x = *call->in[X],
                    .is_sparse = call->in[INDICES],
                    .count = (size_t)td_row_count(call->in[X]),
                    .absent = call->args[ABSENT].integer == GAP ? NAN : 0};
    if (given->is_sparse) {
        TD_TRY(td_call_flat_sequences(call, X, &given->x));
        TD_TRY(td_call_flat_sequences(call, INDICES, &given->indices));
        TD_TRY(td_check_same_lengths(call, INDICES, &given->indices, &given->x));
        given->count = (size_t)given->x.batch;
        return check_indices(call, &given->indices);
    }
    if (given->count == 0 || (size_t)given->x.shape[1] >= width) return TD_OK;
    return td_fail_input(call, X, TD_ERR_SHAPE, "x has %" PRId64 " columns, but the trees read column %zu",
                         given->x.shape[1], width - 1);
}

static double feature_of(const rows *given, size_t row, int32_t feature) {
    if (!given->is_sparse) return td_float_at(&given->x, row * (size_t)given->x.shape[1] + (size_t)feature);
    const int64_t *columns = given->indices.data;
    for (int64_t low = given->x.offsets[row], high = given->x.offsets[row + 1]; low < high;) {
        int64_t middle = (low + high) / 2;
        if (columns[middle] == feature) return td_float_at(&given->x, (size_t)middle);
        if (columns[middle] < feature)
            low = middle + 1;
        else
            high = middle;
    }
    return given->absent;
}

static bool is_member(const td_tree_tables *tables, int32_t node, int32_t code) {
    for (size_t low = 0, high = tables->category_count; low < high;) {
        size_t middle = (low + high) / 2;
        const int32_t *pair = tables->categories[middle];
        if (pair[0] == node && pair[1] == code) return true;
        if (pair[0] < node || (pair[0] == node && pair[1] < code))
            low = middle + 1;
        else
            high = middle;
    }
    return false;
}

static bool goes_left(const td_tree_tables *tables, int32_t node, double x) {
    unsigned flags = tables->flags[node];
    if (isnan(x) || (flags & TD_ZERO_IS_GAP && fabs(x) <= TD_TREE_ZERO)) return flags & TD_GAP_GOES_LEFT;
    if (flags & TD_IS_CATEGORICAL) return x > -1 && x < 0x1p31 && is_member(tables, node, (int32_t)x);
    return x <= tables->thresholds[node];
}

static td_status predict_row(td_call *call, const td_tree_tables *tables, const rows *given, size_t row) {
    td_tensor *scores = &call->out[SCORES];
    memcpy((char *)scores->data + row * td_row_bytes(scores), tables->base->data, td_row_bytes(scores));
    for (size_t tree = 0; tree < tables->tree_count; tree++) {
        int32_t node = tables->roots[tree];
        size_t steps = 0;
        for (; tables->features[node] >= 0; steps++)
            node = tables->children[node][!goes_left(tables, node, feature_of(given, row, tables->features[node]))];
        size_t sum = row * tables->score_count + (size_t)tables->targets[tree];
        size_t term = (size_t)tables->children[node][0] * tables->leaf_width;
        for (size_t k = 0; k < tables->leaf_width; k++) {
            if (scores->dtype == TD_FLOAT32)
                ((float *)scores->data)[sum + k] += ((const float *)tables->values->data)[term + k];
            else
                ((double *)scores->data)[sum + k] += ((const double *)tables->values->data)[term + k];
        }
        if (call->output_count > LEAVES)
            ((int32_t *)call->out[LEAVES].data)[row * tables->tree_count + tree] = tables->children[node][1];
        TD_TRY(td_call_progress(call, steps * STEP_NS + tables->leaf_width));
    }
    return td_call_progress(call, tables->score_count);
}

static td_status alloc_output(td_call *call, size_t output, size_t row_count, size_t columns) {
    td_tensor *out = &call->out[output];
    *out = (td_tensor){.dtype = out->dtype, .rank = 2, .shape = {(int64_t)row_count, (int64_t)columns}};
    return td_call_alloc(call, out);
}

static td_status tree_ensemble_run(td_call *call) {
    td_tree_tables sent;
    const td_tree_tables *tables = call->prepared ? call->prepared : &sent;
    if (!call->prepared) TD_TRY(td_tree_tables_read(call, &sent));
    rows given;
    TD_TRY(read_rows(call, tables->width, &given));
    TD_TRY(td_call_charge(call, given.count, tables->tree_count * (TREE_NS + tables->leaf_width)));
    TD_TRY(alloc_output(call, SCORES, given.count, tables->score_count));
    if (call->output_count > LEAVES) TD_TRY(alloc_output(call, LEAVES, given.count, tables->tree_count));
    for (size_t row = 0; row < given.count; row++) TD_TRY(predict_row(call, tables, &given, row));
    return TD_OK;
}

static td_status tree_ensemble_check_rows(td_track *track) {
    for (size_t input = TD_TREE_ROOTS; input <= TD_TREE_CATEGORIES; input++) TD_TRY(td_track_need_same(track, input));
    TD_TRY(td_track_row_input(track, X));
    return track->call->in[INDICES] ? td_track_row_input(track, INDICES) : TD_OK;
}

enum { SINGLE_OR_DOUBLE = TD_ONLY(TD_FLOAT32) | TD_ONLY(TD_FLOAT64), LIST_TABLE = TD_IN_TABLE | TD_IN_LIST };

const td_op td_op_tree_ensemble = {
    .name = "TreeEnsemble",
    .summary = "Sums the leaves that each row reaches in some decision trees.",
    .details =
        "`tensord.export` writes these tables from a fitted model. A row's scores start as `base`, and the trees add "
        "to them one by one, in the dtype of `values`. At a split, a value that is at most the threshold goes left; "
        "float32 is widened first. NaN is a gap, and goes right. A split's `flags` are a sum of these:\n\n"
        "- 1: a gap goes left.\n"
        "- 2: a value within 1e-35 of zero is a gap too, as with LightGBM's `zero_as_missing`.\n"
        "- 4: the split is categorical. The value is truncated to a code, and goes left only if `categories` has that "
        "code for the node.\n\n"
        "A node that is reached twice, an index out of range and a NaN threshold are errors. Constant tables are "
        "checked when the pipeline loads, and a request pays only for its rows.",
    .reference = "The raw scores and leaf numbers of scikit-learn, LightGBM and XGBoost, bit for bit.",
    .example =
        "{\"inputs\":{\"x\":[[0.5,7.0],[2.0,1.0],[2.0,7.0]],\"roots\":[0],\"targets\":[0],"
        "\"features\":[0,-1,1,-1,-1],\"thresholds\":[1.5,0,4.5,0,0],\"children\":[[1,2],[0,0],[3,4],[1,1],[2,2]],"
        "\"flags\":[0,0,0,0,0],\"values\":[[-1.0],[0.25],[2.0]],\"base\":[0.5]}}",
    .inputs =
        (const td_input_spec[]){
            {"x", "`[B,F]`; or with `indices`, a sequence of values for each row.", SINGLE_OR_DOUBLE, TD_IN_RAGGED},
            {"roots", "`[T]`: each tree's first node.", TD_INTEGERS, LIST_TABLE, TD_RANK(1)},
            {"targets", "`[T]`: the first of the K scores to which each tree adds.", TD_INTEGERS, LIST_TABLE,
             TD_RANK(1)},
            {"features", "`[N]`: the column that each node reads, or -1 in a leaf.", TD_INTEGERS, LIST_TABLE,
             TD_RANK(1)},
            {"thresholds", "`[N]`. They may be infinite.", TD_ONLY(TD_FLOAT64), LIST_TABLE, TD_RANK(1)},
            {"children", "`[N,2]`: the left and the right node; or in a leaf, its row of `values` and its number.",
             TD_INTEGERS, TD_IN_TABLE, TD_RANK(2)},
            {"flags", "`[N]`.", TD_ONLY(TD_UINT8), LIST_TABLE, TD_RANK(1)},
            {"values", "`[L,K]`: what the leaves add.", SINGLE_OR_DOUBLE, TD_IN_TABLE | TD_IN_SHARED, TD_RANK(2)},
            {"base", "`[C]`: the scores before any tree.", SINGLE_OR_DOUBLE, LIST_TABLE | TD_IN_SHARED, TD_RANK(1)},
            {"categories", "`[M,2]`, sorted: a node, and a code that goes left there.", TD_INTEGERS,
             TD_IN_TABLE | TD_IN_OPTIONAL, TD_RANK(2)},
            {"indices", "For sparse rows, the column of each value of `x`. They rise within a row.", TD_ONLY(TD_INT64),
             TD_IN_RAGGED | TD_IN_OPTIONAL},
            {0}},
    .args = (const td_arg_spec[]){{"absent", "What a column that a sparse row lacks counts as.", TD_ARG_CHOICE,
                                   .choices = (const char *const[]){"zero", "gap", NULL}},
                                  {0}},
    .outputs = (const td_output_spec[]){{"scores", "`[B,C]`, in the dtype of `values`."},
                                        {"leaves", "int32 `[B,T]`: the number of the leaf that each tree gave."},
                                        {0}},
    .rows = {TD_ROWS_CHECKED, tree_ensemble_check_rows},
    .infer = tree_ensemble_infer,
    .run = tree_ensemble_run,
};

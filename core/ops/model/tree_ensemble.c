#include "core/ops/model/tree_predict.h"
#include "core/ops/sequence/items.h"
#include "core/tensor/move.h"

#include <inttypes.h>
#include <math.h>

enum { X = TD_TREE_X, INDICES = TD_TREE_INDICES };
enum { ABSENT };
enum { ZERO, GAP };
enum { SCORES, LEAVES };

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
    const td_ensemble *ensemble;
    TD_TRY(td_ensemble_make(call, &ensemble));
    call->prepared = ensemble;
    return TD_OK;
}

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

static td_status read_sparse_rows(td_call *call, td_tree_rows *rows, size_t *count) {
    td_tensor x, indices;
    TD_TRY(td_call_flat_sequences(call, X, &x));
    TD_TRY(td_call_flat_sequences(call, INDICES, &indices));
    TD_TRY(td_check_same_lengths(call, INDICES, &indices, &x));
    *rows = (td_tree_rows){td_float_rows_of(&x), x.offsets, indices.data, call->args[ABSENT].integer == GAP ? NAN : 0};
    *count = (size_t)x.batch;
    return check_indices(call, &indices);
}

static td_status read_dense_rows(td_call *call, size_t width, td_tree_rows *rows, size_t *count) {
    const td_tensor *x = call->in[X];
    *rows = (td_tree_rows){td_float_rows_of(x)};
    *count = (size_t)x->shape[0];
    if (*count == 0 || rows->x.columns >= width) return TD_OK;
    return td_fail_input(call, X, TD_ERR_SHAPE, "x has %zu columns, but the trees read column %zu", rows->x.columns,
                         width - 1);
}

static td_status alloc_output(td_call *call, size_t output, size_t row_count, size_t columns) {
    td_tensor *out = &call->out[output];
    *out = (td_tensor){.dtype = out->dtype, .rank = 2, .shape = {(int64_t)row_count, (int64_t)columns}};
    return td_call_alloc(call, out);
}

static td_status tree_ensemble_run(td_call *call) {
    const td_ensemble *ensemble = call->prepared;
    if (!ensemble) TD_TRY(td_ensemble_make(call, &ensemble));
    const td_tree_tables *tables = &ensemble->tables;
    td_tree_rows rows;
    size_t count;
    TD_TRY(check_form(call));
    TD_TRY(call->in[INDICES] ? read_sparse_rows(call, &rows, &count)
                             : read_dense_rows(call, tables->width, &rows, &count));
    TD_TRY(td_ensemble_charge(call, ensemble, count));

    td_tensor *scores = &call->out[SCORES];
    bool wants_leaves = call->output_count > LEAVES;
    TD_TRY(alloc_output(call, SCORES, count, tables->score_count));
    if (wants_leaves) TD_TRY(alloc_output(call, LEAVES, count, tables->tree_count));
    td_sequences all = {.offsets = (const int64_t[]){0, (int64_t)count}, .batch = 1, .row_bytes = td_row_bytes(scores)};
    TD_TRY(td_move_repeated(scores->data, tables->base->data, &all, call->arena, call->err));
    td_tree_results results = {count, td_float_rows_of(scores), wants_leaves ? call->out[LEAVES].data : NULL,
                               tables->tree_count};
    return td_ensemble_predict(call, ensemble, &rows, results);
}

static td_status tree_ensemble_check_rows(td_track *track) {
    for (size_t input = TD_TREE_ROOTS; input <= TD_TREE_CATEGORIES; input++) TD_TRY(td_track_need_same(track, input));
    TD_TRY(td_track_row_input(track, X));
    return track->call->in[INDICES] ? td_track_row_input(track, INDICES) : TD_OK;
}

enum { LIST_TABLE = TD_IN_TABLE | TD_IN_LIST };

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
            {"x", "`[B,F]`; or with `indices`, a sequence of values for each row.", TD_SINGLE_OR_DOUBLE, TD_IN_RAGGED},
            {"roots", "`[T]`: each tree's first node.", TD_INTEGERS, LIST_TABLE, TD_RANK(1)},
            {"targets", "`[T]`: the first of the K scores to which each tree adds.", TD_INTEGERS, LIST_TABLE,
             TD_RANK(1)},
            {"features", "`[N]`: the column that each node reads, or -1 in a leaf.", TD_INTEGERS, LIST_TABLE,
             TD_RANK(1)},
            {"thresholds", "`[N]`. They may be infinite.", TD_ONLY(TD_FLOAT64), LIST_TABLE, TD_RANK(1)},
            {"children", "`[N,2]`: the left and the right node; or in a leaf, its row of `values` and its number.",
             TD_INTEGERS, TD_IN_TABLE, TD_RANK(2)},
            {"flags", "`[N]`.", TD_INTEGERS, LIST_TABLE, TD_RANK(1)},
            {"values", "`[L,K]`: what the leaves add.", TD_SINGLE_OR_DOUBLE, TD_IN_TABLE | TD_IN_SHARED, TD_RANK(2)},
            {"base", "`[C]`: the scores before any tree.", TD_SINGLE_OR_DOUBLE, LIST_TABLE | TD_IN_SHARED, TD_RANK(1)},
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

#include "core/op/track.h"
#include "core/ops/sequence/items.h"
#include "core/tensor/move.h"

#include <inttypes.h>

enum { X, VALUES, MATRIX };
enum { ITEM_NS = 10 }; /* to reach a row of the matrix */

/* Adds *weight times the columns of `terms` to those of `sums`. */
typedef void add_scaled(void *restrict sums, const void *restrict terms, const void *weight, td_tile columns);

#define DEFINE_ADD_SCALED(name)                                                                                        \
    static void add_scaled_##name(void *restrict sums, const void *restrict terms, const void *weight,                 \
                                  td_tile columns) {                                                                   \
        td_stored_##name factor = *(const td_stored_##name *)weight;                                                   \
        for (size_t i = columns.first; i < columns.end; i++)                                                           \
            ((td_stored_##name *)sums)[i] += factor * ((const td_stored_##name *)terms)[i];                            \
    }
DEFINE_ADD_SCALED(float32)
DEFINE_ADD_SCALED(float64)

static td_status sparse_mat_mul_infer(td_call *call) {
    const td_tensor *matrix = call->in[MATRIX];
    TD_TRY(td_infer_flat_sequences(call, X));
    TD_TRY(td_infer_flat_sequences(call, VALUES));
    int64_t columns = matrix->rank == 2 ? matrix->shape[1] : TD_UNKNOWN_SIZE;
    *call->out =
        (td_tensor){.dtype = matrix->dtype, .rank = 2, .shape = {td_sequences_type(call->in[X]).batch, columns}};
    return TD_OK;
}

static td_status refuse_position(td_call *call, size_t i, int64_t depth) {
    return td_fail_element(call, X, i, "is out of range: matrix has %" PRId64 " rows", depth);
}

static td_status multiply_row(td_call *call, const td_tensor *x, const td_tensor *values, int64_t row) {
    const td_tensor *matrix = call->in[MATRIX];
    add_scaled *add = matrix->dtype == TD_FLOAT32 ? add_scaled_float32 : add_scaled_float64;
    size_t columns = (size_t)matrix->shape[1], size = td_dtype_size(matrix->dtype);
    char *sums = (char *)call->out->data + (size_t)row * columns * size;
    for (size_t i = (size_t)x->offsets[row]; i < (size_t)x->offsets[row + 1]; i++) {
        int64_t position = td_index_at(x, i);
        if (position < 0 || position >= matrix->shape[0]) return refuse_position(call, i, matrix->shape[0]);
        const char *terms = (const char *)matrix->data + (size_t)position * columns * size;
        TD_FOR_TILES(tile, columns, call) {
            add(sums, terms, (const char *)values->data + i * size, tile);
        }
        TD_TRY(td_call_progress(call, ITEM_NS + columns));
    }
    return td_call_progress(call, TD_SEQUENCE_NS);
}

static td_status sparse_mat_mul_run(td_call *call) {
    td_tensor x, values, *out = call->out;
    int64_t columns = call->in[MATRIX]->shape[1];
    TD_TRY(td_call_flat_sequences(call, X, &x));
    TD_TRY(td_call_flat_sequences(call, VALUES, &values));
    TD_TRY(td_check_same_lengths(call, VALUES, &values, &x));
    TD_TRY(td_call_charge(call, (uint64_t)x.batch, TD_SEQUENCE_NS));
    TD_TRY(td_call_charge(call, td_tensor_count(&x), ITEM_NS + (uint64_t)columns));

    *out = (td_tensor){.dtype = out->dtype, .rank = 2, .shape = {x.batch, columns}};
    TD_TRY(td_call_alloc(call, out));
    TD_TRY(td_move_fill(out->data, &(char){0}, 1, td_tensor_bytes(out), call->arena, call->err));
    for (int64_t row = 0; row < x.batch; row++) TD_TRY(multiply_row(call, &x, &values, row));
    return TD_OK;
}

static td_status sparse_mat_mul_check_rows(td_track *track) {
    TD_TRY(td_track_need_same(track, MATRIX));
    TD_TRY(td_track_row_input(track, X));
    return td_track_row_input(track, VALUES);
}

const td_op td_op_sparse_mat_mul = {
    .name = "SparseMatMul",
    .summary = "Multiplies sparse rows by a matrix.",
    .details = "Each value is multiplied by the row of `matrix` at its position, and the products are rounded and "
               "summed left to right. An empty sequence gives zeros. A position that is negative or out of range is an "
               "error. A request pays for the rows that it reads, not for the size of `matrix`.",
    .reference =
        "SciPy's `csr_array @ matrix`, bit for bit unless SciPy was compiled to fuse each product with its sum.",
    .example = "{\"inputs\":{\"x\":[[0,2],[1],[]],\"values\":[[0.5,2.0],[3.0],[]],"
               "\"matrix\":[[1.0,0.0],[0.5,2.0],[0.0,-1.0]]}}",
    .inputs =
        (const td_input_spec[]){
            {"x", "A sequence of positions for each row.", TD_INTEGERS, TD_IN_RAGGED},
            {"values", "Sequences with the lengths of `x`.", TD_SINGLE_OR_DOUBLE, TD_IN_RAGGED | TD_IN_SHARED},
            {"matrix", "`[K,N]`.", TD_SINGLE_OR_DOUBLE, TD_IN_SHARED | TD_IN_TABLE, TD_RANK(2)},
            {0}},
    .outputs = (const td_output_spec[]){{"output", "`[B,N]`."}, {0}},
    .rows = {TD_ROWS_CHECKED, sparse_mat_mul_check_rows},
    .infer = sparse_mat_mul_infer,
    .run = sparse_mat_mul_run,
};

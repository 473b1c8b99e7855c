#include "core/op/join.h"

#include "core/tensor/move.h"

static td_status allocate_zeros(td_call *call, td_tensor *matrix) {
    TD_TRY(td_call_alloc(call, matrix));
    return td_move_fill(matrix->data, &(char){0}, 1, td_tensor_bytes(matrix), call->arena, call->err);
}

/* A join that is empty or too large is left with no data, so that its Concat runs, or refuses, as it would alone. */
static td_status open_join(td_call *call, const td_join *join, int64_t rows) {
    td_tensor *matrix = join->matrix;
    *matrix = *call->out;
    matrix->shape[1] = join->width;
    bool fits = td_arena_has_room(call->arena, td_tensor_size_if(matrix, td_dtype_size(matrix->dtype)));
    return rows > 0 && fits ? allocate_zeros(call, matrix) : TD_OK;
}

td_status td_call_zeros(td_call *call, const td_join *join, int64_t rows, int64_t width, size_t *pitch) {
    td_tensor *out = call->out;
    size_t size = td_dtype_size(out->dtype);
    out->rank = 2;
    out->shape[0] = rows;
    out->shape[1] = width;
    if (join && join->opens) TD_TRY(open_join(call, join, rows));
    /* A marker with other rows than the join's is built apart, for the Concat to refuse. */
    if (join && join->matrix->data && join->matrix->shape[0] == rows) {
        out->data = (char *)join->matrix->data + (size_t)join->first_column * size;
        *pitch = td_row_bytes(join->matrix);
        return TD_OK;
    }
    TD_TRY(allocate_zeros(call, out));
    *pitch = td_row_bytes(out);
    return TD_OK;
}

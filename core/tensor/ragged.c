#include "core/tensor/ragged.h"

#include <inttypes.h>

static td_status check_integer_vector(const td_tensor *vector, const char *what, const td_place *place, td_error *err) {
    if (!td_dtype_in(vector->dtype, TD_INTEGERS))
        return td_fail(err, TD_ERR_DTYPE, place, "%s must be integers, not %s", what, td_dtype_name(vector->dtype));
    if (vector->rank != 1 || vector->ragged)
        return td_fail(err, TD_ERR_SHAPE, place, "%s must be a flat list, but has shape %s", what,
                       td_shape_text(vector).text);
    return TD_OK;
}

/* Makes `sequences` ragged, and returns its offsets for the caller to write from [1] on; or NULL. */
static int64_t *start_offsets(td_tensor *sequences, int64_t batch, td_arena *arena, td_error *err) {
    int64_t *offsets = td_arena_alloc(arena, (size_t)batch + 1, sizeof *offsets, err);
    if (!offsets) return NULL;
    offsets[0] = 0;
    sequences->ragged = true;
    sequences->batch = batch;
    sequences->offsets = offsets;
    return offsets;
}

static td_status refuse_length(const td_tensor *lengths, int64_t i, const char *problem, const td_place *place,
                               td_error *err) {
    td_error_set(err, TD_ERR_VALUE, place, "lengths: %s %s", td_element_text(lengths, (size_t)i).text, problem);
    return td_error_in_row(err, i);
}

td_status td_offsets_from_lengths(td_tensor *sequences, int64_t *rows, const td_tensor *lengths, const td_place *place,
                                  td_arena *arena, td_error *err) {
    TD_TRY(check_integer_vector(lengths, "lengths", place, err));
    int64_t batch = lengths->shape[0];
    int64_t *offsets = start_offsets(sequences, batch, arena, err);
    if (!offsets) return td_failure(err);
    TD_WORK_TILES(tile, (size_t)batch, &arena->work, err) {
        for (int64_t i = (int64_t)tile.first; i < (int64_t)tile.end; i++) {
            int64_t length = td_index_at(lengths, (size_t)i);
            if (length < 0) return refuse_length(lengths, i, "is negative", place, err);
            if (length >= INT64_MAX - offsets[i])
                return refuse_length(lengths, i, "takes the sum past 64 bits", place, err);
            offsets[i + 1] = offsets[i] + length;
        }
    }
    *rows = offsets[batch];
    return TD_OK;
}

static td_status check_splittable(const td_tensor *values, const char *name, const td_place *place, td_error *err) {
    if (values->ragged)
        return td_fail(err, TD_ERR_ARG, place, "%s is already ragged, so its lengths are given twice", name);
    if (values->rank == 0) return td_fail(err, TD_ERR_SHAPE, place, "%s is a scalar, with no rows to split", name);
    return TD_OK;
}

td_status td_split_by_lengths(td_tensor *values, const char *name, const td_tensor *lengths, const td_place *place,
                              td_arena *arena, td_error *err) {
    int64_t rows;
    TD_TRY(check_splittable(values, name, place, err));
    TD_TRY(td_offsets_from_lengths(values, &rows, lengths, place, arena, err));
    if (rows == values->shape[0]) return TD_OK;
    return td_fail(err, TD_ERR_SHAPE, place, "lengths sum to %" PRId64 " but %s has %" PRId64 " rows", rows, name,
                   values->shape[0]);
}

td_status td_split_by_offsets(td_tensor *values, const char *name, const td_tensor *offsets, const td_place *place,
                              td_arena *arena, td_error *err) {
    TD_TRY(check_splittable(values, name, place, err));
    TD_TRY(check_integer_vector(offsets, "offsets", place, err));
    if (offsets->shape[0] == 0 || td_index_at(offsets, 0) != 0)
        return td_fail(err, TD_ERR_VALUE, place, "the offsets of %s must start with 0", name);
    int64_t batch = offsets->shape[0] - 1;
    int64_t *copy = start_offsets(values, batch, arena, err);
    if (!copy) return td_failure(err);
    for (int64_t i = 1; i <= batch; i++) {
        if (i % TD_TILE == 0) TD_TRY(td_work_poll(&arena->work, err));
        copy[i] = td_index_at(offsets, (size_t)i);
        if (copy[i] < copy[i - 1])
            return td_fail(err, TD_ERR_VALUE, place,
                           "offsets[%" PRId64 "] of %s is %" PRId64 ", less than the %" PRId64 " before it", i, name,
                           copy[i], copy[i - 1]);
    }
    if (copy[batch] == values->shape[0]) return TD_OK;
    return td_fail(err, TD_ERR_SHAPE, place, "offsets end at %s but %s has %" PRId64 " rows",
                   td_element_text(offsets, (size_t)batch).text, name, values->shape[0]);
}

td_status td_view_as_sequences(td_tensor *tensor, const char *name, const td_place *place, td_arena *arena,
                               td_error *err) {
    if (tensor->ragged) return TD_OK;
    if (tensor->rank == 0 || (tensor->rank == 1 && tensor->shape[0] != 0))
        return td_fail(err, TD_ERR_SHAPE, place,
                       "%s must be sequences, as in [[1,2],[3]] or with lengths, but has shape %s", name,
                       td_shape_text(tensor).text);
    /* [B,L,...] becomes [B*L,...], and [0] stays as it is. */
    int64_t batch = tensor->shape[0], length = tensor->rank > 1 ? tensor->shape[1] : 0;
    if (tensor->rank > 1) {
        tensor->rank--;
        memmove(tensor->shape, tensor->shape + 1, (size_t)tensor->rank * sizeof *tensor->shape);
    }
    tensor->shape[0] = batch * length;
    int64_t *offsets = start_offsets(tensor, batch, arena, err);
    if (!offsets) return td_failure(err);
    TD_WORK_TILES(tile, (size_t)batch, &arena->work, err) {
        for (size_t i = tile.first + 1; i <= tile.end; i++) offsets[i] = (int64_t)i * length;
    }
    return TD_OK;
}

bool td_same_lengths(const td_tensor *a, const td_tensor *b) {
    return a->batch == b->batch &&
           (a->offsets == b->offsets || memcmp(a->offsets, b->offsets, ((size_t)a->batch + 1) * sizeof(int64_t)) == 0);
}

td_status td_lengths_of(const td_tensor *sequences, td_tensor *lengths, td_arena *arena, td_error *err) {
    *lengths = (td_tensor){.dtype = TD_INT64, .rank = 1, .shape = {sequences->batch}};
    TD_TRY(td_tensor_alloc(lengths, arena, err));
    TD_WORK_TILES(tile, (size_t)sequences->batch, &arena->work, err) {
        for (size_t i = tile.first; i < tile.end; i++)
            ((int64_t *)lengths->data)[i] = td_sequence_length(sequences, (int64_t)i);
    }
    return TD_OK;
}

td_status td_view_rows(td_tensor *tensor, int64_t first, int64_t end, td_arena *arena, td_error *err) {
    int64_t first_row = first, end_row = end;
    if (tensor->ragged) {
        const int64_t *whole = tensor->offsets + first;
        size_t count = (size_t)(end - first) + 1;
        TD_NEW(int64_t, offsets, count, arena, err);
        TD_WORK_TILES(tile, count, &arena->work, err) {
            for (size_t i = tile.first; i < tile.end; i++) offsets[i] = whole[i] - whole[0];
        }
        first_row = tensor->offsets[first];
        end_row = tensor->offsets[end];
        tensor->offsets = offsets;
        tensor->batch = end - first;
    }
    tensor->data = (char *)tensor->data + (size_t)first_row * td_row_bytes(tensor);
    tensor->shape[0] = end_row - first_row;
    return TD_OK;
}

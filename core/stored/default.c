#include "core/stored/default.h"

enum { LARGEST_DEFAULT = 1 << 20 }; /* elements */

static td_status check_size(const td_tensor *type, const td_place *place, td_error *err) {
    uint64_t count = 1;
    for (int axis = 0; axis < type->rank; axis++)
        if (type->shape[axis] > 0) count = td_size_mul(count, (uint64_t)type->shape[axis]);
    if (count <= LARGEST_DEFAULT) return TD_OK;
    return td_fail(err, TD_ERR_TOO_LARGE, place, "%s would have over %d elements", td_place_text(place).text,
                   LARGEST_DEFAULT);
}

/* Repeats a single value over the declared shape from `first_axis` on, where any size becomes 1. */
static td_status spread(td_tensor *value, const td_tensor *type, int first_axis, td_arena *arena, td_error *err) {
    const void *element = value->data;
    if (type->ragged && type->rank == TD_UNKNOWN_RANK) value->shape[value->rank++] = 1;
    for (int axis = first_axis; axis < type->rank; axis++)
        value->shape[value->rank++] = type->shape[axis] == TD_UNKNOWN_SIZE ? 1 : type->shape[axis];
    TD_TRY(td_tensor_alloc(value, arena, err));
    td_fill(value->data, element, td_dtype_size(value->dtype), td_tensor_count(value));
    return TD_OK;
}

/* Keeps `value` as the default if it fits the declaration, at any batch size. */
static td_status adopt(td_declaration *declaration, td_value value, td_arena *arena, td_error *err) {
    td_declaration any_batch = *declaration;
    any_batch.type.batch = TD_UNKNOWN_SIZE;
    TD_TRY(td_declaration_apply(&any_batch, &value, arena, err));
    declaration->fallback.tensor = value.tensor;
    return TD_OK;
}

static td_status try_as_row(td_declaration *declaration, td_value value, td_arena *arena, td_error *err) {
    td_tensor *tensor = &value.tensor;
    bool ragged = declaration->type.ragged;
    if (!td_declares_rows(declaration) || tensor->ragged) return TD_ERR_SHAPE;
    if (tensor->rank == 0) TD_TRY(spread(tensor, &declaration->type, ragged ? 0 : 1, arena, err));
    td_row_shape *row = &declaration->fallback.row;
    row->rank = tensor->rank;
    memcpy(row->extents, tensor->shape, sizeof tensor->shape);

    /* Make it a batch of one. */
    if (ragged) {
        TD_NEW(int64_t, offsets, 2, arena, err);
        offsets[1] = tensor->shape[0];
        tensor->ragged = true;
        tensor->batch = 1;
        tensor->offsets = offsets;
    } else {
        if (tensor->rank == TD_MAX_RANK) return TD_ERR_SHAPE;
        memcpy(tensor->shape + 1, row->extents, (size_t)tensor->rank * sizeof *tensor->shape);
        tensor->shape[0] = 1;
        tensor->rank++;
    }
    return adopt(declaration, value, arena, err);
}

static td_status try_as_whole(td_declaration *declaration, td_value value, td_arena *arena, td_error *err) {
    if (value.tensor.rank == 0) TD_TRY(spread(&value.tensor, &declaration->type, 0, arena, err));
    return adopt(declaration, value, arena, err);
}

static td_status read_written(td_string written, td_dtype dtype, const td_place *place, td_value *value,
                              td_arena *arena, td_error *err) {
    td_json json = td_json_open(written, arena, err);
    TD_TRY(td_json_read_value(&json, place, value));
    return td_value_declare(value, dtype, arena, err);
}

static td_status read_and_fit(td_declaration *declaration, const td_place *place, td_arena *arena, td_error *err) {
    td_value value = {0};
    TD_TRY(read_written(declaration->fallback.written, declaration->type.dtype, place, &value, arena, err));
    td_status status = try_as_row(declaration, value, arena, err);
    declaration->fallback.is_row = status == TD_OK;
    return status == TD_ERR_SHAPE ? try_as_whole(declaration, value, arena, err) : status;
}

td_status td_default_read(td_declaration *declaration, const td_place *place, td_arena *arena, td_error *err) {
    declaration->fallback.given = true;
    TD_TRY(check_size(&declaration->type, place, err));
    td_status status = read_and_fit(declaration, place, arena, err);
    return status == TD_ERR_SHAPE ? td_error_prefix(err, "%s does not fit: ", td_place_text(place).text) : status;
}

td_status td_item_default_read(td_declaration *declaration, const td_place *place, td_arena *arena, td_error *err) {
    td_default *fallback = &declaration->item_fallback;
    td_value value = {0};
    TD_TRY(read_written(fallback->written, declaration->type.dtype, place, &value, arena, err));
    fallback->given = true;
    fallback->tensor = value.tensor;
    return TD_OK;
}

#include "core/tensor/ragged_builder.h"

enum { FIRST_CAPACITY = 16 };

td_status td_ragged_start_like(td_ragged_builder *builder, const td_tensor *like, td_arena *arena, td_error *err) {
    int64_t *offsets = td_arena_alloc(arena, (size_t)like->batch + 1, sizeof *offsets, err);
    if (!offsets) return td_failure(err);
    offsets[0] = 0;
    td_tensor empty = {.dtype = like->dtype, .rank = like->rank, .ragged = true, .offsets = offsets};
    for (int axis = 1; axis < like->rank; axis++) empty.shape[axis] = like->shape[axis];
    *builder = (td_ragged_builder){
        .result = empty, .offsets = offsets, .item_bytes = td_row_bytes(like), .arena = arena, .err = err};
    return TD_OK;
}

td_status td_ragged_start(td_ragged_builder *builder, td_dtype dtype, int64_t batch, td_arena *arena, td_error *err) {
    return td_ragged_start_like(builder, &(td_tensor){.dtype = dtype, .rank = 1, .batch = batch}, arena, err);
}

td_status td_ragged_allocate(td_ragged_builder *builder, td_tensor *out) {
    *out = builder->result;
    return td_tensor_alloc(out, builder->arena, builder->err);
}

/* The room at least doubles, so all the moves together copy fewer items than the result has. */
td_status td_ragged_grow(td_ragged_builder *builder, size_t count) {
    td_tensor *result = &builder->result;
    uint64_t capacity = builder->capacity == 0 ? FIRST_CAPACITY : 2 * builder->capacity;
    uint64_t needed = td_size_add((uint64_t)result->shape[0], count);
    if (capacity < needed) capacity = needed;

    td_tensor larger = *result;
    larger.shape[0] = capacity > INT64_MAX ? INT64_MAX : (int64_t)capacity;
    TD_TRY(td_tensor_alloc(&larger, builder->arena, builder->err));
    if (result->data) memcpy(larger.data, result->data, td_tensor_bytes(result));
    td_arena_free(builder->arena, result->data, builder->capacity * builder->item_bytes);
    result->data = larger.data;
    builder->capacity = capacity;
    return TD_OK;
}

td_status td_ragged_finish(td_ragged_builder *builder, td_tensor *out) {
    if (!builder->result.data) return td_ragged_allocate(builder, out); /* even no items have an address */
    *out = builder->result;
    return TD_OK;
}

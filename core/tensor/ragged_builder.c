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

/* The buffer seldom moves, and is paid for as it is asked for. Asking for an eighth more each time keeps both the calls
 * and the spare room few. */
td_status td_ragged_grow(td_ragged_builder *builder, size_t count) {
    size_t more = FIRST_CAPACITY + builder->capacity / 8;
    if (more < count) more = count;
    if (!td_buffer_grow(&builder->room, td_size_mul(more, builder->item_bytes), builder->arena, builder->err))
        return td_failure(builder->err);
    builder->result.data = builder->room.bytes;
    builder->capacity += more;
    return TD_OK;
}

td_status td_ragged_finish(td_ragged_builder *builder, td_tensor *out) {
    if (!builder->result.data) return td_ragged_allocate(builder, out); /* even no items have an address */
    *out = builder->result;
    return td_tensor_check_size(out, builder->arena, builder->err);
}

/* Makes a ragged tensor, row by row. A row here is one sequence, and an item is one of its entries.
 *
 * When the lengths can be counted first, nothing is copied and nothing is spare:
 *
 *     td_ragged_start; for each row, td_ragged_declare_row; td_ragged_allocate; write at td_ragged_row
 *
 * When they are known only as the items are found:
 *
 *     td_ragged_start; for each row, td_ragged_append its items and td_ragged_end_row; td_ragged_finish
 *
 * One builder keeps to one of the two ways, and is given exactly `batch` rows. */
#pragma once

#include "core/memory/buffer.h"
#include "core/tensor/tensor.h"

typedef struct {
    td_tensor result; /* shape[0] counts the items so far, and `batch` the rows that have ended */
    int64_t *offsets;
    size_t item_bytes;
    td_buffer room;  /* holds appended items */
    size_t capacity; /* the items that result.data has room for */
    td_arena *arena;
    td_error *err;
} td_ragged_builder;

/* Each item is one element of `dtype`. */
td_status td_ragged_start(td_ragged_builder *builder, td_dtype dtype, int64_t batch, td_arena *arena, td_error *err);
/* The batch, and the dtype and shape of an item, are those of the ragged tensor `like`. */
td_status td_ragged_start_like(td_ragged_builder *builder, const td_tensor *like, td_arena *arena, td_error *err);

static inline void td_ragged_end_row(td_ragged_builder *builder) {
    builder->offsets[++builder->result.batch] = builder->result.shape[0];
}

/* False if the total passes 63 bits. That may be ignored: the total sticks there, and td_ragged_allocate refuses it. */
static inline bool td_ragged_declare_row(td_ragged_builder *builder, uint64_t length) {
    int64_t total;
    bool fits = !__builtin_add_overflow(builder->result.shape[0], length, &total);
    builder->result.shape[0] = fits ? total : INT64_MAX;
    td_ragged_end_row(builder);
    return fits;
}

/* Gives `out` the declared lengths, and room for items that the caller must then write. */
td_status td_ragged_allocate(td_ragged_builder *builder, td_tensor *out);

/* The first item of a row of any ragged tensor. */
static inline void *td_ragged_row(const td_tensor *tensor, int64_t row) {
    return (char *)tensor->data + (size_t)tensor->offsets[row] * td_row_bytes(tensor);
}

/* Makes room for `count` more items, which may move those before them. */
td_status td_ragged_grow(td_ragged_builder *builder, size_t count);

/* Copies `count` items to the end of the row. Of a string, only the view is copied. */
static inline td_status td_ragged_append(td_ragged_builder *builder, const void *items, size_t count) {
    if (count == 0) return TD_OK;
    size_t used = (size_t)builder->result.shape[0];
    if (count > builder->capacity - used) TD_TRY(td_ragged_grow(builder, count));
    memcpy((char *)builder->result.data + used * builder->item_bytes, items, count * builder->item_bytes);
    builder->result.shape[0] += (int64_t)count;
    return TD_OK;
}

td_status td_ragged_finish(td_ragged_builder *builder, td_tensor *out);

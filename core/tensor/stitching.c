#include "core/tensor/stitching.h"

#include "core/tensor/move.h"

enum { LEAST_BLOCK = 16 << 10 }; /* the arena cuts nothing so large from its shared block */

bool td_stitch_fits(const td_stitched *whole, const td_tensor *piece, int64_t count) {
    const td_tensor *form = whole->form.rank ? &whole->form : piece;
    if (piece->rank == 0 || td_row_count(piece) != count || piece->rank != form->rank) return false;
    for (int axis = 1; axis < piece->rank; axis++)
        if (piece->shape[axis] != form->shape[axis]) return false;
    return piece->ragged == form->ragged;
}

static void *alloc_block(uint64_t size, td_arena *arena, td_error *err) {
    return td_arena_alloc(arena, size < LEAST_BLOCK ? LEAST_BLOCK : size, 1, err);
}

static td_status start(td_stitched *whole, const td_tensor *piece, td_arena *arena, td_error *err) {
    whole->form = *piece;
    if (!piece->ragged) {
        whole->data.capacity = td_size_mul(td_row_bytes(piece), (uint64_t)whole->records);
        whole->data.bytes = alloc_block(whole->data.capacity, arena, err);
        return whole->data.bytes ? TD_OK : td_failure(err);
    }
    whole->offsets = alloc_block(((uint64_t)whole->records + 1) * sizeof *whole->offsets, arena, err);
    if (!whole->offsets) return td_failure(err);
    whole->offsets[0] = 0;
    /* Room costs nothing until it is filled, and twice the first piece's rate seldom has to move. */
    uint64_t pieces = (uint64_t)(whole->records / piece->batch) + 1;
    whole->data.expected = td_size_add(td_size_mul(td_tensor_bytes(piece), 2 * pieces), LEAST_BLOCK);
    return TD_OK;
}

static td_status pass_over(td_stitched *whole, int64_t end, td_arena *arena, td_error *err) {
    int64_t count = end - whole->done;
    if (count == 0) return TD_OK;
    if (whole->offsets)
        return td_move_fill(whole->offsets + whole->done + 1, &whole->rows, sizeof whole->rows, (size_t)count, arena,
                            err);
    size_t size = (size_t)count * td_row_bytes(&whole->form);
    void *room = td_buffer_grow(&whole->data, size, arena, err);
    if (!room) return td_failure(err);
    whole->rows += count;
    return td_move_fill(room, "", 1, size, arena, err);
}

td_status td_stitch(td_stitched *whole, const td_tensor *piece, int64_t first, td_arena *arena, td_error *err) {
    if (!whole->form.rank) TD_TRY(start(whole, piece, arena, err));
    TD_TRY(pass_over(whole, first, arena, err));
    void *room = td_buffer_grow(&whole->data, td_tensor_bytes(piece), arena, err);
    if (!room) return td_failure(err);
    TD_TRY(td_move_bytes(room, piece->data, td_tensor_bytes(piece), arena, err));
    if (whole->offsets)
        for (int64_t i = 1; i <= piece->batch; i++) whole->offsets[first + i] = whole->rows + piece->offsets[i];
    whole->rows += piece->shape[0];
    whole->done = first + td_row_count(piece);
    return TD_OK;
}

td_status td_stitch_finish(td_stitched *whole, td_tensor *tensor, td_arena *arena, td_error *err) {
    TD_TRY(pass_over(whole, whole->records, arena, err));
    *tensor = whole->form;
    tensor->data = whole->data.bytes;
    tensor->shape[0] = whole->rows;
    tensor->offsets = whole->offsets;
    if (tensor->ragged) tensor->batch = whole->records;
    return td_tensor_check_size(tensor, arena, err);
}

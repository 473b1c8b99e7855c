/* Lets a caller stop a long kernel between large pieces of its work. */
#pragma once

#include "core/kernels/kernels.h"

/* About the most that is moved between two polls: milliseconds of work, and enough for streaming stores. Only tests
 * change it, to have many pieces in a small tensor. */
extern size_t td_piece_bytes;

/* How many items of `size` bytes make a piece; at least one. */
static inline size_t td_items_in_piece(size_t size) {
    return size > 0 && size < td_piece_bytes ? td_piece_bytes / size : 1;
}

typedef struct {
    bool (*go_on)(void *context, size_t bytes_done);
    void *context;
} td_pace;

/* As td_transpose, but asks `pace` after each piece. False if it said to stop. An element, with the trailing axes that
 * stay in place, is never split. */
bool td_transpose_paced(void *dst, const void *src, size_t width, int rank, const int64_t *shape, const int *axes,
                        td_pace pace);

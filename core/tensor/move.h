/* The data-moving kernels at any size: each runs in pieces, and polls between them. The bytes are charged already, by
 * their allocation. After a failure `dst` is partly written. */
#pragma once

#include "core/kernels/pace.h"
#include "core/memory/arena.h"
#include "core/tensor/strided.h"

td_status td_move_bytes(void *dst, const void *src, size_t size, td_arena *arena, td_error *err);
td_status td_move_fill(void *dst, const void *value, size_t width, size_t count, td_arena *arena, td_error *err);
td_status td_move_strided(void *dst, const void *src, size_t width, const td_strided *view, td_arena *arena,
                          td_error *err);
td_status td_move_transposed(void *dst, const void *src, size_t width, int rank, const int64_t *shape, const int *axes,
                             td_arena *arena, td_error *err);
/* Overwrites `sources`. */
td_status td_move_interleaved(void *dst, const void **sources, size_t count, size_t rows, size_t row_bytes,
                              td_arena *arena, td_error *err);
td_status td_move_padded(void *dst, const void *src, const td_sequences *sequences, const td_padding *padding,
                         td_arena *arena, td_error *err);
td_status td_move_repeated(void *dst, const void *src, const td_sequences *sequences, td_arena *arena, td_error *err);

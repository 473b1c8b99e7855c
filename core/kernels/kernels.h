/* Data movement by element width, so that one kernel serves every dtype. No kernel fails or allocates; each writes
 * every byte of `dst` and touches nothing outside its buffers, which never overlap and are aligned only to
 * min(width, 8). Widths are 1, 2, 4, 8 or 16 bytes. A call with no bytes to write returns at once, however large
 * its other extents. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TD_MAX_RANK = 8 };

/* Axis i of dst is axis axes[i] of src, whose extents are `shape`. */
void td_transpose(void *dst, const void *src, size_t width, int rank, const int64_t *shape, const int *axes);

/* False when the permutation leaves every element where it is, so that the result can be a view. */
bool td_transpose_moves_data(int rank, const int64_t *shape, const int *axes);

/* dst[row][i] = sources[i][row], for `count` sources of `rows` rows each. */
void td_interleave(void *dst, const void *const *sources, size_t count, size_t rows, size_t row_bytes);

/* `count` copies of the `width` bytes at `value`. */
void td_fill(void *dst, const void *value, size_t width, size_t count);

typedef struct {
    const int64_t *offsets; /* batch + 1 row indices into the source, rising from 0 */
    size_t batch;
    size_t row_bytes;
} td_sequences;

typedef struct {
    size_t length; /* rows that each sequence has afterwards */
    const void *value;
    size_t width; /* of `value`; divides row_bytes */
    bool pad_front;
    bool keep_last; /* which end of a longer sequence survives */
} td_padding;

void td_pad_sequences(void *dst, const void *src, const td_sequences *sequences, const td_padding *padding);

/* Row i of src, as many times as sequence i is long. */
void td_repeat_rows(void *dst, const void *src, const td_sequences *sequences);

/* An interleave is a matrix transpose whose source rows are separate buffers. */
#include "core/kernels/blocking.h"

#include <string.h>

static void interleave_by_blocks(uint8_t *dst, const void *const *sources, size_t count, size_t rows,
                                 size_t row_bytes) {
    const td_move_loops *loops = td_move_loops_selected();
    td_transpose_block block = td_choose_block(
        &(td_matrix){count, rows, row_bytes, .dst_pitch = count * row_bytes, .tensor_bytes = count * rows * row_bytes});
    const uint8_t *src_stretches[TD_MAX_BLOCK_ROWS];
    uint8_t *dst_stretches[TD_MAX_BLOCK_COLUMNS];
    block.stretches.src = src_stretches;
    block.stretches.dst = dst_stretches;
    const td_stretches most = block.stretches;
    for (size_t row = 0; row < most.columns; row++) dst_stretches[row] = dst + row * count * row_bytes;
    /* The table of destinations is that of the first block; the shifts move it, and the sources, to each other one. */
    for (size_t source = 0; source < count; source += most.rows) {
        block.stretches.rows = td_min_size(most.rows, count - source);
        for (size_t i = 0; i < block.stretches.rows; i++) src_stretches[i] = sources[source + i];
        for (size_t row = 0; row < rows; row += most.columns) {
            block.stretches.columns = td_min_size(most.columns, rows - row);
            block.stretches.src_shift = row * row_bytes;
            block.stretches.dst_shift = (row * count + source) * row_bytes;
            block.lookahead = td_min_size(most.columns, rows - row - block.stretches.columns) * row_bytes;
            loops->transpose_block(&block);
        }
    }
    if (block.stream) loops->finish_streaming();
}

/* A few sources of narrow rows: each is copied in turn into a stretch of dst that stays in the first-level cache. */
static void interleave_by_strides(uint8_t *dst, const void *const *sources, size_t count, size_t rows,
                                  size_t row_bytes) {
    enum { STRETCH_BYTES = 8 << 10 };
    size_t pitch = count * row_bytes;
    size_t most = STRETCH_BYTES / pitch;
    for (size_t row = 0; row < rows; row += most) {
        td_spaced_rows stretch = {td_min_size(most, rows - row), row_bytes, .dst_stride = pitch,
                                  .src_stride = row_bytes};
        for (size_t i = 0; i < count; i++)
            td_move_loops_selected()->copy_strided(dst + row * pitch + i * row_bytes,
                                                   (const uint8_t *)sources[i] + row * row_bytes, stretch);
    }
}

void td_interleave(void *dst, const void *const *sources, size_t count, size_t rows, size_t row_bytes) {
    if (count == 0 || rows == 0 || row_bytes == 0) return;
    td_pixels pixels = {count, rows, row_bytes, .images = 1};
    if (count == 1) {
        memcpy(dst, sources[0], rows * row_bytes);
    } else if (rows == 1 || row_bytes >= TD_CACHE_LINE) {
        td_move_loops_selected()->interleave_rows(dst, sources, count, rows, row_bytes);
    } else if (td_suits_channel_loops(pixels)) {
        const uint8_t *planes[TD_MAX_CHANNELS];
        for (size_t i = 0; i < count; i++) planes[i] = sources[i];
        td_move_loops_selected()->pack_channels(dst, planes, pixels);
    } else if (count <= TD_MAX_CHANNELS) {
        interleave_by_strides(dst, sources, count, rows, row_bytes);
    } else {
        interleave_by_blocks(dst, sources, count, rows, row_bytes);
    }
}

/* Transposes between two tables of stretches, with no regard to the cache. */
#pragma once

#include "core/kernels/loops/copy.h"

TD_INLINE void prefetch_share_of_column(td_stretches stretches, td_prefetching ahead, size_t column, size_t bytes) {
    if (ahead.src_bytes > 0)
        for (size_t row = column; row < stretches.rows; row += stretches.columns)
            __builtin_prefetch(stretches.src[row] + stretches.src_shift + ahead.src_bytes);
    if (column < ahead.dst_columns)
        for (size_t at = 0; at < stretches.rows * bytes; at += TD_CACHE_LINE)
            __builtin_prefetch(stretches.dst[stretches.columns + column] + stretches.dst_shift + at);
}

/* Elements of up to `chunk` bytes, in one move each. The excess is read from the next column and overwritten by the
 * next row, so the last of each is copied exactly. */
TD_INLINE void transpose_rounded_up(td_stretches stretches, td_prefetching ahead, size_t bytes, size_t chunk) {
    for (size_t column = 0; column < stretches.columns; column++) {
        uint8_t *dst = stretches.dst[column] + stretches.dst_shift;
        size_t src_at = stretches.src_shift + column * bytes;
        prefetch_share_of_column(stretches, ahead, column, bytes);
        size_t rounded = stretches.rows; /* how many rows, from the first, may move a whole chunk */
        if (bytes != chunk) rounded = column + 1 < stretches.columns ? stretches.rows - 1 : 0;
#pragma GCC unroll 4
        for (size_t row = 0; row < rounded; row++) memcpy(dst + row * bytes, stretches.src[row] + src_at, chunk);
        for (size_t row = rounded; row < stretches.rows; row++)
            copy_ends(dst + row * bytes, stretches.src[row] + src_at, bytes, chunk / 2);
    }
}

static void transpose_untiled(const td_stretches *table, td_prefetching ahead, size_t bytes) {
    const td_stretches stretches = *table;
    if (bytes <= 4) {
        transpose_rounded_up(stretches, ahead, bytes, 4);
    } else if (bytes <= 8) {
        transpose_rounded_up(stretches, ahead, bytes, 8);
    } else if (bytes <= 16) {
        transpose_rounded_up(stretches, ahead, bytes, 16);
    } else if (bytes <= 32) {
        transpose_rounded_up(stretches, ahead, bytes, 32);
    } else {
        for (size_t column = 0; column < stretches.columns; column++) {
            uint8_t *dst = stretches.dst[column] + stretches.dst_shift;
            for (size_t row = 0; row < stretches.rows; row++)
                copy_bytes(dst + row * bytes, stretches.src[row] + stretches.src_shift + column * bytes, bytes);
        }
    }
}

TD_INLINE size_t fewest_rows(size_t element_bytes) {
    return td_is_tile_width(element_bytes) ? (size_t)VECTOR_BYTES >> log2_exact(element_bytes) : 1;
}

TD_INLINE size_t fewest_columns(size_t element_bytes) {
    return td_is_tile_width(element_bytes) ? (size_t)LANE_BYTES >> log2_exact(element_bytes) : 1;
}

/* Needs at least fewest_rows by fewest_columns. */
TD_INLINE void transpose_stretches(const td_stretches *stretches, td_prefetching ahead, size_t element_bytes) {
    if (td_is_tile_width(element_bytes))
        td_tile_loops_for(stretches->rows * element_bytes)->transpose_listed(stretches, ahead, element_bytes);
    else
        transpose_untiled(stretches, ahead, element_bytes);
}

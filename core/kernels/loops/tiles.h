/* Transposes between two tables of stretches, with no regard to the cache. */
#pragma once

#include "core/kernels/loops/copy.h"

/* What to fetch while transposing, a few lines at each step. */
typedef struct {
    size_t src_bytes;   /* how far ahead in each source stretch; 0 for none */
    size_t dst_columns; /* how many of the destination stretches that follow in the table */
} prefetching;

/* Each source stretch gives one lane to a tile, and each destination stretch takes one vector. */
TD_INLINE void transpose_tile(vector *tile, const uint8_t *const *src, size_t src_at, size_t width) {
    const size_t side = LANE_BYTES / width;
    TD_UNROLL
    for (size_t i = 0; i < side; i++) tile[i] = load_lanes(src[i] + src_at, src[i + (LANES - 1) * side] + src_at);
    riffle(tile, side, width, log2_exact(side));
}

/* The last tile of each side steps back over its neighbour rather than be partial. */
TD_INLINE void transpose_tiles(td_stretches stretches, prefetching ahead, size_t width) {
    const size_t tile_rows = VECTOR_BYTES / width;
    const size_t tile_columns = LANE_BYTES / width;
    for (size_t next_row = 0; next_row < stretches.rows; next_row += tile_rows) {
        size_t row = td_min_size(next_row, stretches.rows - tile_rows);
        size_t dst_at = stretches.dst_shift + row * width;
        const uint8_t *src[VECTOR_BYTES];
        TD_UNROLL
        for (size_t i = 0; i < tile_rows; i++) src[i] = stretches.src[row + i];
        if (ahead.src_bytes > 0) {
            TD_UNROLL
            for (size_t i = 0; i < tile_rows; i++) __builtin_prefetch(src[i] + stretches.src_shift + ahead.src_bytes);
        }
        if (next_row * width % TD_CACHE_LINE == 0)
            for (size_t i = 0; i < ahead.dst_columns; i++)
                __builtin_prefetch(stretches.dst[stretches.columns + i] + dst_at);
        for (size_t next_column = 0; next_column < stretches.columns; next_column += tile_columns) {
            size_t column = td_min_size(next_column, stretches.columns - tile_columns);
            vector tile[MAX_SHUFFLED];
            transpose_tile(tile, src, stretches.src_shift + column * width, width);
            TD_UNROLL
            for (size_t i = 0; i < tile_columns; i++) store_vector(stretches.dst[column + i] + dst_at, tile[i]);
        }
    }
}

TD_INLINE void prefetch_share_of_column(td_stretches stretches, prefetching ahead, size_t column, size_t bytes) {
    if (ahead.src_bytes > 0)
        for (size_t row = column; row < stretches.rows; row += stretches.columns)
            __builtin_prefetch(stretches.src[row] + stretches.src_shift + ahead.src_bytes);
    if (column < ahead.dst_columns)
        for (size_t at = 0; at < stretches.rows * bytes; at += TD_CACHE_LINE)
            __builtin_prefetch(stretches.dst[stretches.columns + column] + stretches.dst_shift + at);
}

/* Elements of up to `chunk` bytes, in one move each. The excess is read from the next column and overwritten by the
 * next row, so the last of each is copied exactly. */
TD_INLINE void transpose_rounded_up(td_stretches stretches, prefetching ahead, size_t bytes, size_t chunk) {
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

static void transpose_untiled(const td_stretches *table, prefetching ahead, size_t bytes) {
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
static void transpose_stretches(const td_stretches *stretches, prefetching ahead, size_t element_bytes) {
    switch (element_bytes) {
    case 1: transpose_tiles(*stretches, ahead, 1); break;
    case 2: transpose_tiles(*stretches, ahead, 2); break;
    case 4: transpose_tiles(*stretches, ahead, 4); break;
    case 8: transpose_tiles(*stretches, ahead, 8); break;
    default: transpose_untiled(stretches, ahead, element_bytes); break;
    }
}

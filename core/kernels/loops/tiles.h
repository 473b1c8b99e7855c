/* Transposes between two tables of runs, with no regard to the cache. */
#pragma once

#include "core/kernels/loops/copy.h"

/* Each source run gives one lane to a tile, and each destination run takes one vector. */
TD_INLINE void transpose_tile(uint8_t *const *dst, size_t dst_at, const uint8_t *const *src, size_t src_at,
                              size_t width) {
    const size_t side = LANE_BYTES / width;
    vector deck[MAX_SHUFFLED];
    TD_UNROLL
    for (size_t i = 0; i < side; i++) deck[i] = load_lanes(src[i] + src_at, src[i + (LANES - 1) * side] + src_at);
    riffle(deck, side, width, log2_exact(side));
    TD_UNROLL
    for (size_t i = 0; i < side; i++) store_vector(dst[i] + dst_at, deck[i]);
}

/* The last tile of each side steps back over its neighbour rather than be partial. */
TD_INLINE void transpose_tiles(td_runs runs, size_t width) {
    const size_t tile_rows = VECTOR_BYTES / width;
    const size_t tile_columns = LANE_BYTES / width;
    for (size_t next_row = 0; next_row < runs.rows; next_row += tile_rows) {
        size_t row = td_min_size(next_row, runs.rows - tile_rows);
        const uint8_t *src[VECTOR_BYTES];
        TD_UNROLL
        for (size_t i = 0; i < tile_rows; i++) src[i] = runs.src[row + i];
        for (size_t next_column = 0; next_column < runs.columns; next_column += tile_columns) {
            size_t column = td_min_size(next_column, runs.columns - tile_columns);
            transpose_tile(runs.dst + column, runs.dst_shift + row * width, src, runs.src_shift + column * width,
                           width);
        }
    }
}

/* Elements of up to `chunk` bytes, in one move each. The excess is read from the next column and overwritten by the
 * next row, so the last of each is copied exactly. */
TD_INLINE void transpose_rounded_up(td_runs runs, size_t bytes, size_t chunk) {
    for (size_t column = 0; column < runs.columns; column++) {
        uint8_t *dst = runs.dst[column] + runs.dst_shift;
        size_t src_at = runs.src_shift + column * bytes;
        size_t rounded = bytes == chunk ? runs.rows : column + 1 < runs.columns ? runs.rows - 1 : 0;
#pragma GCC unroll 4
        for (size_t row = 0; row < rounded; row++) memcpy(dst + row * bytes, runs.src[row] + src_at, chunk);
        for (size_t row = rounded; row < runs.rows; row++)
            copy_ends(dst + row * bytes, runs.src[row] + src_at, bytes, chunk / 2);
    }
}

static void transpose_untiled(const td_runs *table, size_t bytes) {
    const td_runs runs = *table;
    if (bytes <= 4) {
        transpose_rounded_up(runs, bytes, 4);
    } else if (bytes <= 8) {
        transpose_rounded_up(runs, bytes, 8);
    } else if (bytes <= 16) {
        transpose_rounded_up(runs, bytes, 16);
    } else if (bytes <= 32) {
        transpose_rounded_up(runs, bytes, 32);
    } else {
        for (size_t column = 0; column < runs.columns; column++) {
            uint8_t *dst = runs.dst[column] + runs.dst_shift;
            for (size_t row = 0; row < runs.rows; row++)
                copy_bytes(dst + row * bytes, runs.src[row] + runs.src_shift + column * bytes, bytes);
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
static void transpose_runs(const td_runs *runs, size_t element_bytes) {
    switch (element_bytes) {
    case 1: transpose_tiles(*runs, 1); break;
    case 2: transpose_tiles(*runs, 2); break;
    case 4: transpose_tiles(*runs, 4); break;
    case 8: transpose_tiles(*runs, 8); break;
    default: transpose_untiled(runs, element_bytes); break;
    }
}

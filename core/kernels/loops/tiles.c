/* Transposes in registers. Compiled once for each instruction set. */
#define TD_WITH_AVX512

#include "core/kernels/loops/vector.h"

/* Each source stretch gives one lane to a tile, and each destination stretch takes one vector. */
TD_INLINE void transpose_tile(uint8_t *const *dst, size_t dst_at, const uint8_t *const *src, size_t src_at,
                              size_t width) {
    const size_t side = LANE_BYTES / width;
    vector tile[MAX_SHUFFLED];
    TD_UNROLL
    for (size_t i = 0; i < side; i++) tile[i] = gather_lanes(src + i, side, src_at);
    riffle(tile, side, width, log2_exact(side));
    TD_UNROLL
    for (size_t i = 0; i < side; i++) store_vector(dst[i] + dst_at, tile[i]);
}

/* The last tile of each side steps back over its neighbour rather than be partial. */
TD_INLINE void transpose_tiles(td_stretches stretches, td_prefetching ahead, size_t width) {
    const size_t tile_rows = VECTOR_BYTES / width;
    const size_t tile_columns = LANE_BYTES / width;
    for (size_t next_row = 0; next_row < stretches.rows; next_row += tile_rows) {
        size_t row = td_min_size(next_row, stretches.rows - tile_rows);
        size_t dst_at = stretches.dst_shift + row * width;
        const uint8_t *src[VECTOR_BYTES]; /* a copy, which no store can change */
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
            transpose_tile(stretches.dst + column, dst_at, src, stretches.src_shift + column * width, width);
        }
    }
}

static void transpose_listed(const td_stretches *stretches, td_prefetching ahead, size_t width) {
    switch (width) {
    case 1: transpose_tiles(*stretches, ahead, 1); break;
    case 2: transpose_tiles(*stretches, ahead, 2); break;
    case 4: transpose_tiles(*stretches, ahead, 4); break;
    default: transpose_tiles(*stretches, ahead, 8); break;
    }
}

/* The columns [first, end) of the block, which are at most a cache line of each source stretch. */
TD_INLINE void transpose_spaced_strip(td_spaced_block block, size_t first, size_t end, size_t width) {
    const size_t tile_rows = VECTOR_BYTES / width;
    const size_t tile_columns = LANE_BYTES / width;
    for (size_t next_row = 0; next_row < block.rows; next_row += tile_rows) {
        size_t row = td_min_size(next_row, block.rows - tile_rows);
        const uint8_t *src[VECTOR_BYTES];
        TD_UNROLL
        for (size_t i = 0; i < tile_rows; i++) src[i] = block.src + (row + i) * block.src_pitch;
        if (block.prefetch_src) {
            TD_UNROLL
            for (size_t i = 0; i < tile_rows; i++) __builtin_prefetch(src[i] + first * width + TD_SRC_PREFETCH_BYTES);
        }
        for (size_t next_column = first; next_column < end; next_column += tile_columns) {
            size_t column = td_min_size(next_column, block.columns - tile_columns);
            uint8_t *dst[MAX_SHUFFLED];
            TD_UNROLL
            for (size_t i = 0; i < tile_columns; i++) dst[i] = block.dst + (column + i) * block.dst_pitch;
            transpose_tile(dst, row * width, src, column * width, width);
        }
    }
}

TD_INLINE void transpose_spaced_strips(td_spaced_block block, size_t width) {
    const size_t strip = TD_CACHE_LINE / width;
    for (size_t first = 0; first < block.columns; first += strip)
        transpose_spaced_strip(block, first, td_min_size(first + strip, block.columns), width);
}

static void transpose_spaced(const td_spaced_block *block, size_t width) {
    switch (width) {
    case 1: transpose_spaced_strips(*block, 1); break;
    case 2: transpose_spaced_strips(*block, 2); break;
    case 4: transpose_spaced_strips(*block, 4); break;
    default: transpose_spaced_strips(*block, 8); break;
    }
}

/* With `prefetch`, both sides of the next column are fetched while one is copied. */
TD_INLINE void copy_lines(td_stretches stretches, size_t bytes, bool prefetch) {
    for (size_t column = 0; column < stretches.columns; column++) {
        uint8_t *dst = stretches.dst[column] + stretches.dst_shift;
        const uint8_t *next_dst = stretches.dst[td_min_size(column + 1, stretches.columns - 1)] + stretches.dst_shift;
        for (size_t row = 0; row < stretches.rows; row++, dst += bytes, next_dst += bytes) {
            const uint8_t *src = stretches.src[row] + stretches.src_shift + column * bytes;
            for (size_t at = 0; at < bytes; at += TD_CACHE_LINE) {
                if (prefetch) {
                    __builtin_prefetch(src + bytes + at);
                    __builtin_prefetch(next_dst + at);
                }
                TD_UNROLL
                for (size_t i = 0; i < TD_CACHE_LINE; i += VECTOR_BYTES)
                    store_vector(dst + at + i, load_vector(src + at + i));
            }
        }
    }
}

static void transpose_lines(const td_stretches *stretches, size_t bytes, bool prefetch) {
    const size_t two_lines = (size_t)2 * TD_CACHE_LINE;
    if (!prefetch && bytes == TD_CACHE_LINE)
        copy_lines(*stretches, TD_CACHE_LINE, false);
    else if (!prefetch && bytes == two_lines)
        copy_lines(*stretches, two_lines, false);
    else
        copy_lines(*stretches, bytes, true);
}

TD_DEFINE_VARIANT(td_tile_loops, td_tile_loops_by_isa) = {transpose_listed, transpose_spaced, transpose_lines};

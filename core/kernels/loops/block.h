/* Takes one block through the cache: optionally gathered into scratch, then transposed a strip of columns at a time,
 * either in place or through a second scratch from which whole lines are written. */
#pragma once

#include "core/kernels/loops/stretches.h"

enum {
    MAX_STRIP_COLUMNS = TD_CACHE_LINE,
    /* A whole block's source stretches are whole lines, so padding adds at most one; it adds less than two to the
       others. */
    SRC_SCRATCH_BYTES = TD_BLOCK_BYTES + TD_MAX_BLOCK_ROWS * TD_CACHE_LINE,
    DST_SCRATCH_BYTES = MAX_STRIP_COLUMNS * (TD_MAX_BLOCK_ROWS + 2 * TD_CACHE_LINE),
};

/* An odd number of lines, so that consecutive stretches fall in different cache sets. */
TD_INLINE size_t scratch_pitch(size_t stretch_bytes) {
    size_t lines = (stretch_bytes + TD_CACHE_LINE - 1) / TD_CACHE_LINE;
    return (lines | 1) * TD_CACHE_LINE;
}

/* Fetches the next block's sources a little after each stretch is written, so that memory is read and written at once.
 * Larger bursts of prefetches only stall. */
typedef struct {
    const td_transpose_block *block;
    size_t rows_fetched;
    size_t owed; /* rows, times the block's columns */
} read_ahead;

TD_INLINE void read_ahead_after_stretch(read_ahead *ahead) {
    const td_transpose_block *block = ahead->block;
    const td_stretches *stretches = &block->stretches;
    if (block->lookahead == 0) return;
    /* A block writes `columns` stretches and must fetch `rows`, so each stretch written owes rows / columns of a fetch.
     * Counting in parts of 1 / columns keeps that whole, and spreads the fetches evenly. */
    for (ahead->owed += stretches->rows; ahead->owed >= stretches->columns && ahead->rows_fetched < stretches->rows;
         ahead->owed -= stretches->columns) {
        const uint8_t *next =
            stretches->src[ahead->rows_fetched++] + stretches->src_shift + stretches->columns * block->element_bytes;
        for (size_t at = 0; at < block->lookahead; at += TD_CACHE_LINE) __builtin_prefetch(next + at, 0, 2);
        __builtin_prefetch(next + block->lookahead - 1, 0, 2);
    }
}

/* A strip uses up a cache line of each source stretch. */
TD_INLINE size_t strip_columns(size_t element_bytes) {
    return element_bytes < TD_CACHE_LINE ? TD_CACHE_LINE / element_bytes : 1;
}

/* Columns from `first` on; a strip too narrow for a tile steps back over its neighbour. */
TD_INLINE td_stretches strip_at(td_stretches stretches, size_t first, size_t width, size_t element_bytes) {
    size_t fewest = td_min_size(fewest_columns(element_bytes), stretches.columns);
    first = td_min_size(first, stretches.columns - fewest);
    stretches.dst += first;
    stretches.src_shift += first * element_bytes;
    stretches.columns = td_min_size(width, stretches.columns - first);
    return stretches;
}

/* `strip.src` may be read as far as a whole tile, even if the strip is smaller. */
static void transpose_strip_via_scratch(const td_stretches *strip, size_t element_bytes, bool stream,
                                        read_ahead *ahead) {
    _Alignas(TD_CACHE_LINE) uint8_t scratch[DST_SCRATCH_BYTES];
    uint8_t *scratch_stretches[MAX_STRIP_COLUMNS];
    td_stretches padded = {strip->src, scratch_stretches, .src_shift = strip->src_shift,
                           .rows = td_max_size(strip->rows, fewest_rows(element_bytes)),
                           .columns = td_max_size(strip->columns, fewest_columns(element_bytes))};
    size_t stretch_bytes = strip->rows * element_bytes;
    size_t pitch = scratch_pitch(stretch_bytes);
    for (size_t i = 0; i < padded.columns; i++) scratch_stretches[i] = scratch + i * pitch;
    if (stream) {
        for (size_t i = 0; i < strip->columns; i++)
            prefetch_shared_lines(strip->dst[i] + strip->dst_shift, stretch_bytes);
    }
    transpose_stretches(&padded, (td_prefetching){0}, element_bytes);
    for (size_t i = 0; i < strip->columns; i++) {
        uint8_t *dst = strip->dst[i] + strip->dst_shift;
        if (stream) {
            read_ahead_after_stretch(ahead);
            stream_lines(dst, scratch + i * pitch, stretch_bytes);
        } else {
            copy_bytes(dst, scratch + i * pitch, stretch_bytes);
        }
    }
}

TD_INLINE td_prefetching prefetching_after(const td_transpose_block *block, size_t first, size_t columns) {
    const size_t distance = TD_SRC_PREFETCH_BYTES;
    size_t left = block->stretches.columns - first;
    td_prefetching ahead = {0};
    if (block->prefetch_src && left * block->element_bytes + block->lookahead > distance) ahead.src_bytes = distance;
    if (block->prefetch_dst && left > columns) ahead.dst_columns = td_min_size(columns, left - columns);
    return ahead;
}

/* For a strip of one column. Wide elements waste little in the lines they share; whole aligned lines share none. */
TD_INLINE bool streams_without_scratch(const td_stretches *strip, size_t element_bytes) {
    uintptr_t dst = (uintptr_t)(strip->dst[0] + strip->dst_shift);
    return element_bytes >= TD_WIDE_ELEMENT_BYTES || (dst | element_bytes) % TD_CACHE_LINE == 0;
}

TD_INLINE void stream_elements(const td_stretches *strip, size_t element_bytes) {
    uint8_t *dst = strip->dst[0] + strip->dst_shift;
    for (size_t row = 0; row < strip->rows; row++)
        stream_lines(dst + row * element_bytes, strip->src[row] + strip->src_shift, element_bytes);
}

/* `stretches` is the block's own table, or one whose sources are copies. */
static void transpose_strips(const td_transpose_block *block, const td_stretches *stretches, bool smaller_than_tile) {
    size_t element = block->element_bytes;
    size_t width = strip_columns(element);
    /* Even with no streaming stores, whole lines from scratch beat tiles written far apart. */
    bool stream = block->stream;
    read_ahead ahead = {block};
    for (size_t column = 0; column < stretches->columns; column += width) {
        td_stretches strip = strip_at(*stretches, column, width, element);
        if (stream && streams_without_scratch(&strip, element))
            stream_elements(&strip, element);
        else if (stream || smaller_than_tile)
            transpose_strip_via_scratch(&strip, element, stream, &ahead);
        else
            transpose_stretches(&strip, prefetching_after(block, column, strip.columns), element);
    }
}

/* Lists the source stretches afresh, copied to scratch if `gather`, and repeats one to make up a whole tile. */
__attribute__((noinline)) static void transpose_relisted(const td_transpose_block *block, bool gather,
                                                         bool smaller_than_tile) {
    _Alignas(TD_CACHE_LINE) uint8_t scratch[SRC_SCRATCH_BYTES];
    const uint8_t *src[TD_MAX_BLOCK_ROWS];
    td_stretches stretches = block->stretches;
    size_t stretch_bytes = stretches.columns * block->element_bytes;
    size_t pitch = stretch_bytes <= LANE_BYTES ? LANE_BYTES : scratch_pitch(stretch_bytes);
    for (size_t row = 0; row < stretches.rows; row++) {
        const uint8_t *stretch = stretches.src[row] + stretches.src_shift;
        if (gather) copy_bytes(scratch + row * pitch, stretch, stretch_bytes);
        src[row] = gather ? scratch + row * pitch : stretch;
    }
    for (size_t row = stretches.rows; row < fewest_rows(block->element_bytes); row++)
        src[row] = gather ? scratch : stretches.src[0] + stretches.src_shift;
    stretches.src = src;
    stretches.src_shift = 0;
    transpose_strips(block, &stretches, smaller_than_tile);
}

static void transpose_block(const td_transpose_block *block) {
    size_t element = block->element_bytes;
    bool too_narrow = block->stretches.columns < fewest_columns(element);
    bool smaller_than_tile = too_narrow || block->stretches.rows < fewest_rows(element);
    if (block->by_lines)
        td_tile_loops_for(element)->transpose_lines(&block->stretches, element, block->prefetch_dst);
    else if (block->gather || smaller_than_tile)
        transpose_relisted(block, block->gather || too_narrow, smaller_than_tile);
    else if (block->stretches.columns * element <= TD_CACHE_LINE && !block->stream)
        transpose_stretches(&block->stretches, (td_prefetching){0}, element);
    else
        transpose_strips(block, &block->stretches, false);
}

/* The loops that move data. loops/ fills this table once for each instruction set. */
#pragma once

#include "core/base/sizes.h"
#include "core/kernels/isa.h"
#include "core/kernels/kernels.h"

enum {
    TD_CACHE_LINE = 64,
    TD_SRC_PREFETCH_BYTES = 2 * TD_CACHE_LINE, /* how far ahead in a source stretch */
    TD_MAX_CHANNELS = 8,
    TD_MAX_BLOCK_ROWS = 256,
    TD_MAX_BLOCK_COLUMNS = 512,
    TD_BLOCK_BYTES = 64 << 10,
    TD_STREAMING_BYTES = 8 << 20,
    TD_WIDE_ELEMENT_BYTES = 1024, /* long enough to be a stretch of its own */
};

/* Element c of source stretch r becomes element r of destination stretch c. Stretches may lie anywhere, so a side of a
 * block can span several axes or several tensors. The shifts let one table of stretches serve many blocks. */
typedef struct {
    const uint8_t *const *src;   /* `rows` of them, each of `columns` elements */
    uint8_t *const *dst;         /* `columns` of them, each of `rows` elements */
    size_t src_shift, dst_shift; /* bytes */
    size_t rows, columns;
} td_stretches;

typedef struct {
    td_stretches stretches;
    size_t element_bytes;
    size_t lookahead;  /* bytes after each source stretch that the next block will read */
    bool by_lines;     /* the elements are whole cache lines, and of the flags below only prefetch_dst applies */
    bool gather;       /* copy the source stretches together first */
    bool stream;       /* write around the cache; the caller ends with finish_streaming */
    bool prefetch_src; /* fetch the sources of a later strip while one is read */
    bool prefetch_dst; /* fetch each strip's destination while the one before is written */
} td_transpose_block;

/* What to fetch while transposing, a few lines at each step. */
typedef struct {
    size_t src_bytes;   /* how far ahead in each source stretch; 0 for none */
    size_t dst_columns; /* how many of the destination stretches that follow in the table */
} td_prefetching;

/* A block whose stretches are evenly spaced on each side, and so need no tables. */
typedef struct {
    uint8_t *dst;
    const uint8_t *src;
    size_t dst_pitch, src_pitch; /* bytes */
    size_t rows, columns;
    bool prefetch_src;
} td_spaced_block;

typedef struct {
    /* These two need a tile's width, a vector's worth of rows, and a lane's worth of columns. */
    void (*transpose_listed)(const td_stretches *stretches, td_prefetching ahead, size_t width);
    void (*transpose_spaced)(const td_spaced_block *block, size_t width);
    /* For elements of whole cache lines. Those of more than two are always prefetched. */
    void (*transpose_lines)(const td_stretches *stretches, size_t element_bytes, bool prefetch);
} td_tile_loops;

extern const td_tile_loops *const td_tile_loops_by_isa[TD_ISA_COUNT];

/* AVX2's serve where the destination stretches are too short for a vector of AVX-512. */
static inline const td_tile_loops *td_tile_loops_for(size_t stretch_bytes) {
    td_isa isa = td_isa_selected();
    return td_tile_loops_by_isa[isa == TD_ISA_AVX512 && stretch_bytes < TD_VECTOR_BYTES(AVX512) ? TD_ISA_AVX2 : isa];
}

typedef struct {
    size_t count, bytes;
    size_t dst_stride, src_stride;
} td_spaced_rows;

/* Images as 2 to TD_MAX_CHANNELS planes, and the same images packed pixel by pixel. */
typedef struct {
    size_t channels, pixels, width;
    size_t images;
    size_t dst_stride, src_stride; /* bytes from one image to the next */
} td_pixels;

typedef struct {
    void (*transpose_block)(const td_transpose_block *block);
    void (*pack_channels)(uint8_t *packed, const uint8_t *const *planes, td_pixels pixels);
    void (*unpack_channels)(uint8_t *const *planes, const uint8_t *packed, td_pixels pixels);
    void (*copy_strided)(uint8_t *dst, const uint8_t *src, td_spaced_rows rows);
    void (*interleave_rows)(uint8_t *dst, const void *const *sources, size_t count, size_t rows, size_t row_bytes);
    void (*fill)(uint8_t *dst, const uint8_t *value, size_t width, size_t count);
    void (*pad_sequences)(uint8_t *dst, const uint8_t *src, const td_sequences *sequences, const td_padding *padding);
    void (*repeat_rows)(uint8_t *dst, const uint8_t *src, const td_sequences *sequences);
    void (*finish_streaming)(void);
} td_move_loops;

extern const td_move_loops *const td_move_loops_by_isa[TD_ISA_COUNT];

static inline const td_move_loops *td_move_loops_selected(void) {
    return td_move_loops_by_isa[td_isa_selected()];
}

static inline bool td_is_tile_width(size_t bytes) {
    return bytes == 1 || bytes == 2 || bytes == 4 || bytes == 8;
}

/* The channel loops need enough pixels to fill two vectors of the widest instruction set. */
static inline bool td_suits_channel_loops(td_pixels pixels) {
    return td_is_tile_width(pixels.width) && pixels.channels <= TD_MAX_CHANNELS && pixels.pixels * pixels.width >= 64;
}

/* An output that, with its input, outgrows one core's share of the last-level cache is cheaper to write without reading
 * it in first. */
static inline bool td_is_worth_streaming(size_t output_bytes) {
    return output_bytes >= TD_STREAMING_BYTES;
}

#include "core/kernels/blocking.h"

enum {
    /* Shorter destination stretches leave too many cache lines partly written. */
    DST_STRETCH_BYTES = 512,
    SHORTEST_STREAMED_STRETCH = 256,
    SHORTEST_GATHERED_STRETCH = 128,
    /* Stretches this far apart share so few cache sets that a strip evicts itself. */
    CONFLICTING_PITCH = 1024,
    /* So many stretches at once are more than the hardware prefetches, or a cache set holds. */
    MANY_STRETCHES = 16,
    LONGEST_LINED_ELEMENT = 128,
    LONGEST_PREFETCHED_ELEMENT = 256,
    LINED_ROWS = 16,
    BEYOND_L1_BYTES = 128 << 10,
    BEYOND_L2_BYTES = 512 << 10,
    /* Streaming pays sooner where lines conflict, or where a strip of single bytes has 64 stretches open at once. Such
     * lines are evicted before a prefetch can help. */
    EARLY_STREAMING_BYTES = 3 << 20,
};

/* Measured on Zen 3: it needs no help with many open destination stretches, and a prefetch or an early stream costs it
 * up to a third. Xeons gain as much from them. */
static bool hides_store_misses(void) {
#ifdef __x86_64__
    return __builtin_cpu_is("amd");
#else
    return false;
#endif
}

/* Zen 5, which has AVX-512, copies them best from a few stretches at a time, fetched ahead. Zen 3 loses by that. */
static bool should_prefetch_lines(void) {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx512f");
#else
    return false;
#endif
}

/* In Zen's last cache, elements of a few lines move quickest by a loop that does nothing else. */
static bool should_copy_lines(const td_matrix *matrix) {
    size_t element = matrix->element_bytes;
    size_t longest = should_prefetch_lines() ? LONGEST_PREFETCHED_ELEMENT : LONGEST_LINED_ELEMENT;
    return element % TD_CACHE_LINE == 0 && element <= longest && matrix->tensor_bytes >= BEYOND_L2_BYTES &&
           !td_is_worth_streaming(matrix->tensor_bytes) && hides_store_misses();
}

static bool conflicts(size_t pitch) {
    return pitch > 0 && pitch % CONFLICTING_PITCH == 0;
}

static size_t round_down_to_tiles(size_t count) {
    if (count >= 64) return count - count % 64;
    if (count >= 16) return count - count % 16;
    return count;
}

static size_t choose_rows(const td_matrix *matrix) {
    size_t element = matrix->element_bytes;
    bool one_strip = matrix->columns * element <= TD_CACHE_LINE;
    bool copies_lines =
        element >= TD_CACHE_LINE && hides_store_misses() && !td_is_worth_streaming(matrix->tensor_bytes);
    size_t rows = one_strip || copies_lines ? TD_MAX_BLOCK_ROWS
                                            : round_down_to_tiles(td_max_size(DST_STRETCH_BYTES / element, 4));
    /* A little more than one block is taken whole, rather than leave a sliver. */
    if (matrix->rows <= td_min_size(rows + rows / 2, TD_MAX_BLOCK_ROWS)) return matrix->rows;
    return td_min_size(rows, TD_MAX_BLOCK_ROWS);
}

static bool should_stream(const td_matrix *matrix, size_t rows) {
    if (rows * matrix->element_bytes < SHORTEST_STREAMED_STRETCH) return false;
    if (td_is_worth_streaming(matrix->tensor_bytes)) return true;
    bool wastes_lines = conflicts(matrix->dst_pitch) || (matrix->element_bytes == 1 && !hides_store_misses());
    return rows < matrix->rows && matrix->columns >= MANY_STRETCHES && wastes_lines &&
           matrix->tensor_bytes >= EARLY_STREAMING_BYTES;
}

static bool should_gather(const td_matrix *matrix, size_t rows, size_t columns) {
    size_t element = matrix->element_bytes;
    if (element >= TD_CACHE_LINE || rows < MANY_STRETCHES || columns * element < SHORTEST_GATHERED_STRETCH)
        return false;
    return conflicts(matrix->src_pitch) || td_is_worth_streaming(matrix->tensor_bytes);
}

/* Zen reads from its second cache quickly enough, and a prefetch only takes the place of a load. */
static bool should_prefetch_src(const td_matrix *matrix) {
    return matrix->tensor_bytes >= BEYOND_L2_BYTES || !hides_store_misses();
}

static bool should_prefetch_dst(const td_matrix *matrix, size_t rows) {
    return rows < matrix->rows && matrix->tensor_bytes >= BEYOND_L1_BYTES && !hides_store_misses();
}

td_transpose_block td_choose_block(const td_matrix *matrix) {
    bool by_lines = should_copy_lines(matrix), prefetch_lines = by_lines && should_prefetch_lines();
    size_t rows = prefetch_lines ? td_min_size(LINED_ROWS, matrix->rows) : choose_rows(matrix);
    size_t columns = round_down_to_tiles(td_max_size(TD_BLOCK_BYTES / (rows * matrix->element_bytes), 1));
    columns = td_min_size(td_min_size(columns, TD_MAX_BLOCK_COLUMNS), matrix->columns);
    bool gather = should_gather(matrix, rows, columns);
    return (td_transpose_block){.stretches = {.rows = rows, .columns = columns},
                                .element_bytes = matrix->element_bytes,
                                .by_lines = by_lines,
                                .gather = gather,
                                .stream = !by_lines && should_stream(matrix, rows),
                                .prefetch_src = !gather && should_prefetch_src(matrix),
                                .prefetch_dst = prefetch_lines || should_prefetch_dst(matrix, rows)};
}

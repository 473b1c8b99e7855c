#include "core/kernels/blocking.h"
#include "core/kernels/pace.h"
#include "core/kernels/permutation.h"

#include <string.h>

enum { TINY_MATRIX_ELEMENTS = 48, TINY_BATCH_BYTES = 8 << 10 };

/* A position in a group of axes. It wraps to the start after the last. */
typedef struct {
    const td_axis_group *group;
    size_t index[TD_MAX_RANK];
    size_t src, dst; /* byte offsets */
} cursor;

/* As an odometer does: an axis that reaches its end goes back to 0, and carries one step to the next. `steps` must not
 * pass the end of the innermost axis. */
static inline void advance(cursor *at, size_t steps) {
    for (int i = 0; i < at->group->count; i++, steps = 1) {
        const td_axis *axis = &at->group->axes[i];
        at->src += steps * axis->src_stride;
        at->dst += steps * axis->dst_stride;
        at->index[i] += steps;
        if (at->index[i] < axis->extent) return;
        at->index[i] = 0;
        at->src -= axis->extent * axis->src_stride;
        at->dst -= axis->extent * axis->dst_stride;
    }
}

static size_t steps_left(const cursor *at) {
    return at->group->axes[0].extent - at->index[0];
}

static void list_src_stretches(const uint8_t **stretches, size_t count, const uint8_t *src, cursor *row) {
    size_t stride = row->group->axes[0].src_stride;
    for (size_t done = 0; done < count;) {
        size_t steps = td_min_size(count - done, steps_left(row));
        const uint8_t *first = src + row->src;
        for (size_t i = 0; i < steps; i++) stretches[done++] = first + i * stride;
        advance(row, steps);
    }
}

static void list_dst_stretches(uint8_t **stretches, size_t count, uint8_t *dst, cursor *column) {
    size_t stride = column->group->axes[0].dst_stride;
    for (size_t done = 0; done < count;) {
        size_t steps = td_min_size(count - done, steps_left(column));
        uint8_t *first = dst + column->dst;
        for (size_t i = 0; i < steps; i++) stretches[done++] = first + i * stride;
        advance(column, steps);
    }
}

typedef struct {
    td_pace pace;
    size_t unreported; /* bytes */
    bool stopped;
} progress;

/* Notes that `bytes` more are moved. True if the caller wants no more. */
static inline bool stops_after(progress *p, size_t bytes) {
    p->unreported += bytes;
    if (p->unreported < td_piece_bytes / 2) return false;
    p->stopped = !p->pace.go_on(p->pace.context, p->unreported);
    p->unreported = 0;
    return p->stopped;
}

/* Whether the block's matrices have one axis on each side, and can go straight from the source to their place. */
static bool suits_spaced_tiles(const td_permutation *plan, const td_transpose_block *block) {
    size_t element = plan->element_bytes;
    return plan->rows.count == 1 && plan->columns.count == 1 && td_is_tile_width(element) && !block->gather &&
           !block->stream && !block->prefetch_dst && plan->rows.size * element >= TD_VECTOR_BYTES(AVX2) &&
           plan->columns.size * element >= TD_VECTOR_BYTES(PORTABLE);
}

/* The last block of a side steps back over its neighbour, if it would be smaller than a tile. */
static void transpose_by_spaced_blocks(uint8_t *dst, const uint8_t *src, const td_permutation *plan,
                                       const td_transpose_block *largest, progress *p) {
    size_t rows = plan->rows.size, columns = plan->columns.size, element = plan->element_bytes;
    const td_tile_loops *loops = td_tile_loops_for(rows * element);
    const td_stretches most = largest->stretches;
    size_t in_line = (size_t)TD_CACHE_LINE >> __builtin_ctzll(element);
    size_t last_row = rows - td_min_size(rows, in_line);
    size_t last_column = columns - in_line * TD_VECTOR_BYTES(PORTABLE) / TD_CACHE_LINE;
    td_spaced_block block = {.dst_pitch = plan->columns.axes[0].dst_stride,
                             .src_pitch = plan->rows.axes[0].src_stride,
                             .prefetch_src = largest->prefetch_src && columns > in_line};
    cursor matrix = {&plan->batch};
    for (size_t i = 0; i < plan->batch.size; i++, advance(&matrix, 1))
        for (size_t next_row = 0; next_row < rows; next_row += most.rows)
            for (size_t next_column = 0; next_column < columns; next_column += most.columns) {
                size_t row = td_min_size(next_row, last_row), column = td_min_size(next_column, last_column);
                block.rows = td_min_size(most.rows, rows - row);
                block.columns = td_min_size(most.columns, columns - column);
                block.src = src + matrix.src + row * block.src_pitch + column * element;
                block.dst = dst + matrix.dst + column * block.dst_pitch + row * element;
                loops->transpose_spaced(&block, element);
                if (stops_after(p, block.rows * block.columns * element)) return;
            }
}

static void transpose_by_listed_blocks(uint8_t *dst, const uint8_t *src, const td_permutation *plan,
                                       td_transpose_block block, progress *p) {
    const td_move_loops *loops = td_move_loops_selected();
    size_t rows = plan->rows.size;
    size_t columns = plan->columns.size;
    size_t element = plan->element_bytes;
    const uint8_t *src_stretches[TD_MAX_BLOCK_ROWS];
    uint8_t *dst_stretches[TD_MAX_BLOCK_COLUMNS];
    block.stretches.src = src_stretches;
    block.stretches.dst = dst_stretches;
    const td_stretches most = block.stretches;
    cursor matrix = {&plan->batch};
    cursor next_row = {&plan->rows};
    cursor next_column = {&plan->columns};
    /* The tables list the stretches of the current block in the first matrix, and the shifts move them to matrix i. A
     * side that fits in one block therefore keeps its table throughout. */
    for (size_t i = 0; i < plan->batch.size && !p->stopped; i++, advance(&matrix, 1)) {
        for (size_t row = 0; row < rows && !p->stopped; row += most.rows) {
            block.stretches.rows = td_min_size(most.rows, rows - row);
            if (i == 0 || most.rows < rows) list_src_stretches(src_stretches, block.stretches.rows, src, &next_row);
            for (size_t column = 0; column < columns; column += most.columns) {
                block.stretches.columns = td_min_size(most.columns, columns - column);
                bool first_row_of_blocks = i == 0 && row == 0;
                if (first_row_of_blocks || most.columns < columns)
                    list_dst_stretches(dst_stretches, block.stretches.columns, dst, &next_column);
                block.stretches.src_shift = matrix.src + column * element;
                block.stretches.dst_shift = matrix.dst + row * element;
                block.lookahead = td_min_size(most.columns, columns - column - block.stretches.columns) * element;
                loops->transpose_block(&block);
                if (stops_after(p, block.stretches.rows * block.stretches.columns * element)) break;
            }
        }
    }
    if (block.stream) loops->finish_streaming();
}

static void transpose_by_blocks(uint8_t *dst, const uint8_t *src, const td_permutation *plan, progress *p) {
    size_t rows = plan->rows.size, columns = plan->columns.size, element = plan->element_bytes;
    td_transpose_block block = td_choose_block(&(td_matrix){
        rows, columns, element, .src_pitch = plan->rows.axes[0].src_stride,
        .dst_pitch = plan->columns.axes[0].dst_stride, .tensor_bytes = plan->batch.size * rows * columns * element});
    if (suits_spaced_tiles(plan, &block))
        transpose_by_spaced_blocks(dst, src, plan, &block, p);
    else
        transpose_by_listed_blocks(dst, src, plan, block, p);
}

static td_pixels describe_pixels(size_t channels, td_axis pixel, size_t width, td_axis image) {
    return (td_pixels){channels, pixel.extent, width, image.extent, image.dst_stride, image.src_stride};
}

/* The next piece of `all`, from `first_pixel` of the image at the cursor: some whole images, or part of one. */
static td_pixels piece_of(td_pixels all, const cursor *image, size_t first_pixel) {
    size_t pixel_bytes = all.channels * all.width;
    all.images = td_min_size(steps_left(image), td_items_in_piece(all.pixels * pixel_bytes));
    /* The channel loops need whole vectors of each plane, so no part is shorter than a cache line. */
    size_t left = all.pixels - first_pixel, most = td_max_size(td_items_in_piece(pixel_bytes), TD_CACHE_LINE);
    all.pixels = left < most + TD_CACHE_LINE ? left : most;
    return all;
}

static size_t bytes_of(td_pixels pixels) {
    return pixels.images * pixels.pixels * pixels.channels * pixels.width;
}

/* Planar to packed, as in CHW to HWC. */
static bool try_packing(uint8_t *dst, const uint8_t *src, const td_permutation *plan, progress *p) {
    if (plan->columns.axes[0].dst_stride != plan->rows.size * plan->element_bytes) return false;
    td_axis_group images = td_permutation_outer_axes(plan, &plan->columns);
    td_pixels pixels = describe_pixels(plan->rows.size, plan->columns.axes[0], plan->element_bytes, images.axes[0]);
    if (!td_suits_channel_loops(pixels)) return false;
    cursor image = {&images};
    cursor channel = {&plan->rows};
    td_pixels piece = pixels;
    for (size_t done = 0; done < images.size; done += piece.images, advance(&image, piece.images))
        for (size_t first = 0; first < pixels.pixels; first += piece.pixels) {
            piece = piece_of(pixels, &image, first);
            size_t planar = first * pixels.width, packed = planar * pixels.channels;
            const uint8_t *planes[TD_MAX_CHANNELS];
            list_src_stretches(planes, pixels.channels, src + image.src + planar, &channel);
            td_move_loops_selected()->pack_channels(dst + image.dst + packed, planes, piece);
            if (stops_after(p, bytes_of(piece))) return true;
        }
    return true;
}

/* Packed to planar, as in HWC to CHW. */
static bool try_unpacking(uint8_t *dst, const uint8_t *src, const td_permutation *plan, progress *p) {
    if (plan->rows.axes[0].src_stride != plan->columns.size * plan->element_bytes) return false;
    td_axis_group images = td_permutation_outer_axes(plan, &plan->rows);
    td_pixels pixels = describe_pixels(plan->columns.size, plan->rows.axes[0], plan->element_bytes, images.axes[0]);
    if (!td_suits_channel_loops(pixels)) return false;
    cursor image = {&images};
    cursor channel = {&plan->columns};
    td_pixels piece = pixels;
    for (size_t done = 0; done < images.size; done += piece.images, advance(&image, piece.images))
        for (size_t first = 0; first < pixels.pixels; first += piece.pixels) {
            piece = piece_of(pixels, &image, first);
            size_t planar = first * pixels.width, packed = planar * pixels.channels;
            uint8_t *planes[TD_MAX_CHANNELS];
            list_dst_stretches(planes, pixels.channels, dst + image.dst + planar, &channel);
            td_move_loops_selected()->unpack_channels(planes, src + image.src + packed, piece);
            if (stops_after(p, bytes_of(piece))) return true;
        }
    return true;
}

/* Matrices too small to repay a block's set-up: the inner loop goes along the batch instead. */
static bool try_tiny_matrices(uint8_t *dst, const uint8_t *src, const td_permutation *plan, progress *p) {
    size_t elements = plan->rows.size * plan->columns.size;
    if (plan->batch.count == 0 || elements > TINY_MATRIX_ELEMENTS || plan->element_bytes > 16) return false;
    size_t most = TINY_BATCH_BYTES / (elements * plan->element_bytes);
    td_spaced_rows along_batch = {0, plan->element_bytes, plan->batch.axes[0].dst_stride,
                                  plan->batch.axes[0].src_stride};
    cursor matrix = {&plan->batch};
    cursor row = {&plan->rows};
    cursor column = {&plan->columns};
    for (size_t done = 0; done < plan->batch.size; done += along_batch.count, advance(&matrix, along_batch.count)) {
        along_batch.count = td_min_size(most, steps_left(&matrix));
        for (size_t c = 0; c < plan->columns.size; c++, advance(&column, 1))
            for (size_t r = 0; r < plan->rows.size; r++, advance(&row, 1))
                td_move_loops_selected()->copy_strided(dst + matrix.dst + column.dst + row.dst,
                                                       src + matrix.src + column.src + row.src, along_batch);
        if (stops_after(p, along_batch.count * elements * plan->element_bytes)) break;
    }
    return true;
}

static bool has_elements(int rank, const int64_t *shape) {
    for (int i = 0; i < rank; i++)
        if (shape[i] == 0) return false;
    return true;
}

bool td_transpose_paced(void *dst, const void *src, size_t width, int rank, const int64_t *shape, const int *axes,
                        td_pace pace) {
    if (!has_elements(rank, shape)) return true;
    td_permutation plan = td_permutation_simplify(width, rank, shape, axes);
    progress p = {pace};
    if (plan.rows.count == 0)
        memcpy(dst, src, plan.element_bytes);
    else if (!try_packing(dst, src, &plan, &p) && !try_unpacking(dst, src, &plan, &p) &&
             !try_tiny_matrices(dst, src, &plan, &p))
        transpose_by_blocks(dst, src, &plan, &p);
    return !p.stopped;
}

static bool always(void *context, size_t bytes_done) {
    (void)context;
    (void)bytes_done;
    return true;
}

void td_transpose(void *dst, const void *src, size_t width, int rank, const int64_t *shape, const int *axes) {
    td_transpose_paced(dst, src, width, rank, shape, axes, (td_pace){always});
}

bool td_transpose_moves_data(int rank, const int64_t *shape, const int *axes) {
    return has_elements(rank, shape) && td_permutation_simplify(1, rank, shape, axes).rows.count > 0;
}

#define TD_WITH_AVX512
#include "core/ops/reduce/matrix_sums.h"

#include "core/base/sizes.h"
#include "core/kernels/isa.h"

#include <math.h>
#include <string.h>

enum {
    ROWS = 4,          /* whose sums are held in registers together */
    MOST_VECTORS = 4,  /* of each of those rows: with fewer, additions wait for each other */
    PANEL_BYTES = 256, /* of each row of a panel of `right`, which stays in the cache while rows of `left` meet it */
    PANEL_DEPTH = 128,
    PANEL_ROWS = 512, /* of `left`, which with their sums stay in the next cache while each panel meets them */
    /* With fewer rows, terms or columns, a copy of the panel costs more than it saves. */
    PACKED_ROWS = 16,
    PACKED_DEPTH = 16,
    PACKED_COLUMNS = 3,
    BLOCK_COST = 32, /* nanoseconds */
    TERMS_PER_NS = 4,
};

/* Parts of the three matrices. Strides are in elements. */
typedef struct {
    const void *left, *right;
    void *out;
    size_t left_stride, right_stride, out_stride;
    size_t rows, depth, columns;
    bool resumes; /* `out` has the sums of earlier terms */
} block;

/* Adds the terms of a block of up to ROWS rows. */
typedef void add_block(const block *b);

// NOLINTBEGIN(bugprone-macro-parentheses)
/* Of an element and of `Lanes`, which is a vector of elements. */
#define PRODUCT(Lanes, a, b) ((a) * (b))
#define SQUARED_DIFFERENCE(Lanes, a, b) (((a) - (b)) * ((a) - (b)))
#define ABSOLUTE_DIFFERENCE(Lanes, a, b) ((Lanes)((__typeof__((b) < (b)))((a) - (b)) & INT64_MAX))

/* The columns are independent sums, so a vector of them keeps each in order. Which NaN an operation passes on depends
 * on the order that the compiler gave its operands, so every NaN is stored as the same one. A strip is `vectors` of
 * `width` columns; those and `height` are constants. It takes whole strips, and returns the first column left over. */
#define DEFINE_STRIPS(function, isa, Element, bytes, TERM)                                                             \
    typedef Element function##_lanes __attribute__((vector_size(bytes), aligned(sizeof(Element)), may_alias));         \
    TD_TARGET(isa) TD_INLINE void function##_load(function##_lanes *lanes, const Element *from, size_t width) {        \
        if (width == (bytes) / sizeof(Element))                                                                        \
            *lanes = *(const function##_lanes *)from;                                                                  \
        else                                                                                                           \
            for (size_t j = 0; j < width; j++) (*lanes)[j] = from[j];                                                  \
    }                                                                                                                  \
    TD_TARGET(isa) TD_INLINE void function##_store(Element *to, const function##_lanes *lanes, size_t width) {         \
        if (width == (bytes) / sizeof(Element))                                                                        \
            *(function##_lanes *)to = *lanes;                                                                          \
        else                                                                                                           \
            for (size_t j = 0; j < width; j++) to[j] = (*lanes)[j];                                                    \
    }                                                                                                                  \
    TD_TARGET(isa)                                                                                                     \
    TD_INLINE size_t function(block b, size_t row, size_t height, size_t vectors, size_t width, size_t column) {       \
        typedef function##_lanes Lanes;                                                                                \
        const Element *left = (const Element *)b.left + row * b.left_stride;                                           \
        for (; column + vectors * width <= b.columns; column += vectors * width) {                                     \
            Element *out = (Element *)b.out + row * b.out_stride + column;                                             \
            Lanes sums[ROWS][MOST_VECTORS];                                                                            \
            FOR_EACH_SUM {                                                                                             \
                Lanes start = {0};                                                                                     \
                if (b.resumes) function##_load(&start, out + i * b.out_stride + v * width, width);                     \
                sums[i][v] = start;                                                                                    \
            }                                                                                                          \
            for (size_t k = 0; k < b.depth; k++) FOR_EACH_SUM {                                                        \
                    Lanes right = {0};                                                                                 \
                    function##_load(&right, (const Element *)b.right + k * b.right_stride + column + v * width,        \
                                    width);                                                                            \
                    sums[i][v] += TERM(Lanes, left[i * b.left_stride + k], right);                                     \
                }                                                                                                      \
            FOR_EACH_SUM {                                                                                             \
                typedef __typeof__(sums[i][v] <= INFINITY) Bits;                                                       \
                Bits is_number = sums[i][v] <= INFINITY, nans = (Bits)((Lanes){0} + NAN);                              \
                Lanes result = (Lanes)(((Bits)sums[i][v] & is_number) | (nans & ~is_number));                          \
                function##_store(out + i * b.out_stride + v * width, &result, width);                                  \
            }                                                                                                          \
        }                                                                                                              \
        return column;                                                                                                 \
    }
#define FOR_EACH_SUM                                                                                                   \
    _Pragma("GCC unroll 4") for (size_t i = 0; i < height; i++)                                                        \
        _Pragma("GCC unroll 4") for (size_t v = 0; v < vectors; v++)

/* Only AVX-512 has the registers for MOST_VECTORS of every row. */
#define DEFINE_BLOCK(function, isa, Element, TERM)                                                                     \
    DEFINE_STRIPS(function##_wide, isa, Element, TD_VECTOR_BYTES(isa), TERM)                                           \
    DEFINE_STRIPS(function##_narrow, isa, Element, 16, TERM)                                                           \
    TD_TARGET(isa)                                                                                                     \
    TD_INLINE void function##_rows(block b, size_t row, size_t height) {                                               \
        enum { WIDE = TD_VECTOR_BYTES(isa) / sizeof(Element), NARROW = 16 / sizeof(Element) };                         \
        size_t column = 0;                                                                                             \
        if (height == 1 || TD_ISA_##isa == TD_ISA_AVX512)                                                              \
            column = function##_wide(b, row, height, MOST_VECTORS, WIDE, column);                                      \
        column = function##_wide(b, row, height, 2, WIDE, column);                                                     \
        column = function##_wide(b, row, height, 1, WIDE, column);                                                     \
        if (WIDE > 2 * NARROW) column = function##_narrow(b, row, height, 2, NARROW, column);                          \
        if (WIDE > NARROW) column = function##_narrow(b, row, height, 1, NARROW, column);                              \
        if (NARROW > 2) column = function##_narrow(b, row, height, 2, 1, column);                                      \
        function##_narrow(b, row, height, 1, 1, column);                                                               \
    }                                                                                                                  \
    TD_TARGET(isa) static void function(const block *b) {                                                              \
        if (b->rows == ROWS)                                                                                           \
            function##_rows(*b, 0, ROWS);                                                                              \
        else                                                                                                           \
            for (size_t row = 0; row < b->rows; row++) function##_rows(*b, row, 1);                                    \
    }
// NOLINTEND(bugprone-macro-parentheses)

TD_FOR_EACH_ISA(DEFINE_BLOCK, single_products, float, PRODUCT)
TD_FOR_EACH_ISA(DEFINE_BLOCK, products, double, PRODUCT)
TD_FOR_EACH_ISA(DEFINE_BLOCK, squares, double, SQUARED_DIFFERENCE)
TD_FOR_EACH_ISA(DEFINE_BLOCK, magnitudes, double, ABSOLUTE_DIFFERENCE)

static add_block *const in_float32[TD_ISA_COUNT] = TD_BY_ISA(single_products);
static add_block *const in_float64[][TD_ISA_COUNT] = {[TD_TERM_PRODUCT] = TD_BY_ISA(products),
                                                      [TD_TERM_SQUARED_DIFFERENCE] = TD_BY_ISA(squares),
                                                      [TD_TERM_ABSOLUTE_DIFFERENCE] = TD_BY_ISA(magnitudes)};

static void copy_rows(char *dst, size_t dst_stride, const char *src, size_t src_stride, size_t rows, size_t bytes) {
    for (size_t i = 0; i < rows; i++) memcpy(dst + i * dst_stride, src + i * src_stride, bytes);
}

static td_status add_rows(td_call *call, add_block *add, block panel, size_t size) {
    block b = panel;
    for (size_t row = 0; row < panel.rows; row += ROWS) {
        b.left = (const char *)panel.left + row * b.left_stride * size;
        b.out = (char *)panel.out + row * b.out_stride * size;
        b.rows = td_min_size(ROWS, panel.rows - row);
        add(&b);
        TD_TRY(td_call_progress(call, BLOCK_COST + ROWS * b.columns * b.depth / TERMS_PER_NS));
    }
    return TD_OK;
}

/* Sums a tile of the output, a panel at a time. Unless `packed_columns` is 0, each panel of `right` is copied to rows
 * of that width, which `out` has too. The copy is aligned, and spreads over the cache whatever the width of `right`. */
static td_status add_panels(td_call *call, add_block *add, block tile, size_t packed_columns, size_t size) {
    _Alignas(64) char packed[PANEL_DEPTH * PANEL_BYTES];
    size_t most_depth = packed_columns ? PANEL_DEPTH : 2 * PANEL_DEPTH, packed_stride = packed_columns * size;
    if (packed_columns > tile.columns) memset(packed, 0, td_min_size(most_depth, tile.depth) * packed_stride);
    for (size_t k = 0; k < tile.depth; k += most_depth) {
        block panel = tile;
        panel.left = (const char *)tile.left + k * size;
        panel.right = (const char *)tile.right + k * tile.right_stride * size;
        panel.depth = td_min_size(most_depth, tile.depth - k);
        panel.resumes = k > 0;
        if (packed_columns) {
            copy_rows(packed, packed_stride, panel.right, tile.right_stride * size, panel.depth, tile.columns * size);
            panel.right = packed;
            panel.right_stride = panel.columns = packed_columns;
        }
        TD_TRY(add_rows(call, add, panel, size));
    }
    return TD_OK;
}

/* Pads the columns to whole vectors. Then the sums are made in rows that are as wide, and copied out. */
static td_status add_packed_panels(td_call *call, add_block *add, block tile, size_t size) {
    size_t lanes = ((size_t)TD_VECTOR_BYTES(PORTABLE) << td_isa_selected()) / size, over = tile.columns % lanes;
    if (over == 0 || over * size == TD_VECTOR_BYTES(PORTABLE)) return add_panels(call, add, tile, tile.columns, size);

    td_arena mark = *call->arena;
    block padded = tile;
    padded.out_stride = tile.columns - over + lanes;
    char *sums = td_arena_alloc(call->arena, tile.rows * padded.out_stride + lanes, size, call->err);
    if (!sums) return td_failure(call->err);
    padded.out = sums + -(uintptr_t)sums % (lanes * size);
    TD_TRY(add_panels(call, add, padded, padded.out_stride, size));
    copy_rows(tile.out, tile.out_stride * size, padded.out, padded.out_stride * size, tile.rows, tile.columns * size);
    td_arena_free_since(call->arena, &mark);
    return TD_OK;
}

td_status td_call_matrix_sums(td_call *call, const td_matrices *m, td_term term) {
    add_block *add = (call->out->dtype == TD_FLOAT32 ? in_float32 : in_float64[term])[td_isa_selected()];
    size_t size = td_dtype_size(call->out->dtype), most_columns = PANEL_BYTES / size;
    bool packs = m->rows >= PACKED_ROWS && m->depth >= PACKED_DEPTH && m->columns >= PACKED_COLUMNS;
    for (size_t row = 0; row < m->rows; row += PANEL_ROWS)
        for (size_t column = 0; column < m->columns; column += most_columns) {
            block tile = {.left = (const char *)m->left + row * m->depth * size,
                          .right = (const char *)m->right + column * size,
                          .out = (char *)m->out + (row * m->columns + column) * size,
                          .left_stride = m->depth,
                          .right_stride = m->columns,
                          .out_stride = m->columns,
                          .rows = td_min_size(PANEL_ROWS, m->rows - row),
                          .depth = m->depth,
                          .columns = td_min_size(most_columns, m->columns - column)};
            TD_TRY(packs ? add_packed_panels(call, add, tile, size) : add_panels(call, add, tile, 0, size));
        }
    return TD_OK;
}

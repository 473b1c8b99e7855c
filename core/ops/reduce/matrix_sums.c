#define TD_WITH_AVX512
#include "core/ops/reduce/matrix_sums.h"

#include "core/base/sizes.h"
#include "core/kernels/isa.h"

#include <math.h>
#include <string.h>

enum {
    ROWS = 4,            /* whose sums are held in registers together */
    MOST_VECTORS = 4,    /* of each of those rows: with fewer, additions wait for each other */
    PANEL_COLUMNS = 128, /* a panel of `right` stays in the cache while every row of `left` meets it */
    PANEL_DEPTH = 256,
    BLOCK_COST = 32, /* nanoseconds */
};

/* Adds the terms `depth` to the sums of up to ROWS rows; from 0, if those are the first terms. */
typedef void add_block(const td_matrices *m, td_tile rows, td_tile depth, td_tile columns);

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
    TD_TARGET(isa)                                                                                                     \
    TD_INLINE size_t function(const td_matrices *m, size_t row, size_t height, size_t vectors, size_t width,           \
                              td_tile depth, td_tile columns) {                                                        \
        typedef function##_lanes Lanes;                                                                                \
        const Element *left = (const Element *)m->left + row * m->depth;                                               \
        size_t column = columns.first, stride = m->columns;                                                            \
        for (; column + vectors * width <= columns.end; column += vectors * width) {                                   \
            Element *out = (Element *)m->out + row * stride + column;                                                  \
            Lanes sums[ROWS][MOST_VECTORS];                                                                            \
            FOR_EACH_SUM {                                                                                             \
                Lanes start = {0};                                                                                     \
                if (depth.first > 0) function##_load(&start, out + i * stride + v * width, width);                     \
                sums[i][v] = start;                                                                                    \
            }                                                                                                          \
            for (size_t k = depth.first; k < depth.end; k++) FOR_EACH_SUM {                                            \
                    Lanes right = {0};                                                                                 \
                    function##_load(&right, (const Element *)m->right + k * stride + column + v * width, width);       \
                    sums[i][v] += TERM(Lanes, left[i * m->depth + k], right);                                          \
                }                                                                                                      \
            FOR_EACH_SUM {                                                                                             \
                typedef __typeof__(sums[i][v] <= INFINITY) Bits;                                                       \
                Bits is_number = sums[i][v] <= INFINITY, nans = (Bits)((Lanes){0} + NAN);                              \
                Lanes result = (Lanes)(((Bits)sums[i][v] & is_number) | (nans & ~is_number));                          \
                memcpy(out + i * stride + v * width, &result, width * sizeof(Element));                                \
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
    TD_INLINE void function##_rows(const td_matrices *m, size_t row, size_t height, td_tile depth, td_tile columns) {  \
        enum { WIDE = TD_VECTOR_BYTES(isa) / sizeof(Element), NARROW = 16 / sizeof(Element) };                         \
        if (height == 1 || TD_ISA_##isa == TD_ISA_AVX512)                                                              \
            columns.first = function##_wide(m, row, height, MOST_VECTORS, WIDE, depth, columns);                       \
        columns.first = function##_wide(m, row, height, 2, WIDE, depth, columns);                                      \
        columns.first = function##_wide(m, row, height, 1, WIDE, depth, columns);                                      \
        if (WIDE > 2 * NARROW) columns.first = function##_narrow(m, row, height, 2, NARROW, depth, columns);           \
        if (WIDE > NARROW) columns.first = function##_narrow(m, row, height, 1, NARROW, depth, columns);               \
        if (NARROW > 2) columns.first = function##_narrow(m, row, height, 2, 1, depth, columns);                       \
        function##_narrow(m, row, height, 1, 1, depth, columns);                                                       \
    }                                                                                                                  \
    TD_TARGET(isa) static void function(const td_matrices *m, td_tile rows, td_tile depth, td_tile columns) {          \
        if (rows.end - rows.first == ROWS)                                                                             \
            function##_rows(m, rows.first, ROWS, depth, columns);                                                      \
        else                                                                                                           \
            for (size_t row = rows.first; row < rows.end; row++) function##_rows(m, row, 1, depth, columns);           \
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

static td_tile span(size_t first, size_t most, size_t count) {
    return (td_tile){first, td_min_size(first + most, count)};
}

td_status td_call_matrix_sums(td_call *call, const td_matrices *m, td_term term) {
    add_block *add = (call->out->dtype == TD_FLOAT32 ? in_float32 : in_float64[term])[td_isa_selected()];
    for (size_t column = 0; column < m->columns; column += PANEL_COLUMNS)
        for (size_t k = 0; k < m->depth; k += PANEL_DEPTH) {
            td_tile columns = span(column, PANEL_COLUMNS, m->columns), depth = span(k, PANEL_DEPTH, m->depth);
            for (size_t row = 0; row < m->rows; row += ROWS) {
                add(m, span(row, ROWS, m->rows), depth, columns);
                TD_TRY(td_call_progress(call, BLOCK_COST + ROWS * (columns.end - column) * (depth.end - k)));
            }
        }
    return TD_OK;
}

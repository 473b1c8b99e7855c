#define TD_WITH_AVX512
#include "core/kernels/reduce.h"

#include "core/base/sizes.h"
#include "core/kernels/kernels.h"
#include "core/kernels/map.h"

#include <math.h>

enum {
    TILE = 1 << 14, /* elements between two calls of `proceed` */
    LANES = 32,     /* extremes that are sought side by side in one column */
    NARROW_SUM = 4, /* up to so many columns are quicker summed one by one, in a register, than a row at a time */
    ABREAST = 8,    /* sums of floats that advance together, since each addition waits for the one before */
    WIDENED = 4096, /* float16 elements that are held as float32 at a time */
    WIDENED_COLUMNS = 512,
};

/* Folds `length` rows, at least one, into `row`: from nothing if `fresh`, and otherwise from what it holds. */
typedef void fold(void *restrict row, const void *restrict rows, size_t length, size_t width, bool fresh);
/* Folds `count` elements into each of ABREAST sums or products, whose elements start `stride` apart. */
typedef void fold_abreast(void *restrict totals, const void *restrict first, size_t count, size_t stride, bool fresh);
typedef void divide(void *row, size_t width, size_t length, td_reducer reducer);

// clang-format off
#define FOR_NARROW_INTEGERS(X, ...) \
    X(int8, TD_INT8, __VA_ARGS__) X(int16, TD_INT16, __VA_ARGS__) X(int32, TD_INT32, __VA_ARGS__) \
    X(uint8, TD_UINT8, __VA_ARGS__) X(uint16, TD_UINT16, __VA_ARGS__) X(uint32, TD_UINT32, __VA_ARGS__)
// clang-format on
/* float16 has no sums of its own: it is widened to float32. */
#define FOR_SUMMED_FLOATS(X, ...) X(float32, TD_FLOAT32, __VA_ARGS__) X(float64, TD_FLOAT64, __VA_ARGS__)
#define FOR_SUMMED(X, ...) TD_FOR_INTEGERS(X, __VA_ARGS__) FOR_SUMMED_FLOATS(X, __VA_ARGS__)

// NOLINTBEGIN(bugprone-macro-parentheses)
/* A step takes the result so far and the next element. */
#define DEFINE_INTEGER_STEPS(name, ...)                                                                                \
    TD_INLINE td_stored_##name sum_##name(td_stored_##name so_far, td_stored_##name next) {                            \
        return (td_stored_##name)((uint64_t)so_far + (uint64_t)next);                                                  \
    }                                                                                                                  \
    TD_INLINE td_stored_##name product_##name(td_stored_##name so_far, td_stored_##name next) {                        \
        return (td_stored_##name)((uint64_t)so_far * (uint64_t)next);                                                  \
    }                                                                                                                  \
    TD_INLINE td_stored_##name max_##name(td_stored_##name so_far, td_stored_##name next) {                            \
        return next > so_far ? next : so_far;                                                                          \
    }                                                                                                                  \
    TD_INLINE td_stored_##name min_##name(td_stored_##name so_far, td_stored_##name next) {                            \
        return next < so_far ? next : so_far;                                                                          \
    }

#define DEFINE_FLOAT_EXTREME_STEPS(name, ...)                                                                          \
    TD_INLINE td_stored_##name max_##name(td_stored_##name so_far, td_stored_##name next) {                            \
        td_value_##name value = td_load_##name(next);                                                                  \
        td_stored_##name extreme = value > td_load_##name(so_far) ? next : so_far;                                     \
        return isnan(value) ? next : extreme;                                                                          \
    }                                                                                                                  \
    TD_INLINE td_stored_##name min_##name(td_stored_##name so_far, td_stored_##name next) {                            \
        td_value_##name value = td_load_##name(next);                                                                  \
        td_stored_##name extreme = value < td_load_##name(so_far) ? next : so_far;                                     \
        return isnan(value) ? next : extreme;                                                                          \
    }

/* Folds one column in a register. With a stride of 1 this vectorises for integers, whose order does not matter. */
#define DEFINE_COLUMN_IN_ORDER(name, dtype, step)                                                                      \
    TD_INLINE td_stored_##name step##_column_##name(td_stored_##name so_far, const td_stored_##name *x, size_t length, \
                                                    size_t stride) {                                                   \
        for (size_t i = 0; i < length; i++) so_far = step##_##name(so_far, x[i * stride]);                             \
        return so_far;                                                                                                 \
    }

/* Each operation waits for the one before, so the care for two NaNs is taken only once there has been one. */
#define DEFINE_FLOAT_ARITHMETIC(name, dtype, step, sign)                                                               \
    TD_INLINE td_stored_##name step##_##name(td_stored_##name so_far, td_stored_##name next) {                         \
        return so_far sign TD_YIELDING_TO_NAN(next, so_far);                                                           \
    }                                                                                                                  \
    TD_INLINE td_stored_##name step##_column_##name(td_stored_##name so_far, const td_stored_##name *x, size_t length, \
                                                    size_t stride) {                                                   \
        td_stored_##name total = so_far;                                                                               \
        for (size_t i = 0; i < length; i++) total = total sign x[i * stride];                                          \
        if (!isnan(total)) return total;                                                                               \
        for (size_t i = 0; i < length; i++) so_far = step##_##name(so_far, x[i * stride]);                             \
        return so_far;                                                                                                 \
    }

#define DEFINE_ABREAST_FOR_ISA(function, isa, name, step, sign, start)                                                 \
    TD_TARGET(isa)                                                                                                     \
    static void function(void *restrict totals, const void *restrict first, size_t count, size_t stride, bool fresh) { \
        td_stored_##name *out = totals, total[ABREAST];                                                                \
        const td_stored_##name *x = first;                                                                             \
        for (size_t k = 0; k < ABREAST; k++) total[k] = out[k] = fresh ? start : out[k];                               \
        for (size_t i = 0; i < count; i++)                                                                             \
            for (size_t k = 0; k < ABREAST; k++) total[k] = total[k] sign x[k * stride + i];                           \
        for (size_t k = 0; k < ABREAST; k++)                                                                           \
            out[k] = isnan(total[k]) ? step##_column_##name(out[k], x + k * stride, count, 1) : total[k];              \
    }
#define DEFINE_ABREAST(name, ...)                                                                                      \
    TD_FOR_EACH_ISA(DEFINE_ABREAST_FOR_ISA, sum_abreast_##name, name, sum, +, 0)                                       \
    TD_FOR_EACH_ISA(DEFINE_ABREAST_FOR_ISA, product_abreast_##name, name, product, *, 1)

/* For rows too short for lanes. Side by side, no comparison needs a branch. */
#define DEFINE_EXTREMES_ABREAST_FOR_ISA(function, isa, name, step)                                                     \
    TD_TARGET(isa)                                                                                                     \
    static void function(void *restrict totals, const void *restrict first, size_t count, size_t stride, bool fresh) { \
        td_stored_##name *out = totals, best[ABREAST], next[ABREAST];                                                  \
        const td_stored_##name *x = first;                                                                             \
        for (size_t k = 0; k < ABREAST; k++) best[k] = fresh ? x[k * stride] : out[k];                                 \
        for (size_t i = fresh; i < count; i++) {                                                                       \
            for (size_t k = 0; k < ABREAST; k++) next[k] = x[k * stride + i];                                          \
            _Pragma("GCC unroll 1") for (size_t k = 0; k < ABREAST; k++) best[k] = step##_##name(best[k], next[k]);    \
        }                                                                                                              \
        for (size_t k = 0; k < ABREAST; k++) out[k] = best[k];                                                         \
    }
#define DEFINE_EXTREMES_ABREAST(name, ...)                                                                             \
    TD_FOR_EACH_ISA(DEFINE_EXTREMES_ABREAST_FOR_ISA, max_abreast_##name, name, max)                                    \
    TD_FOR_EACH_ISA(DEFINE_EXTREMES_ABREAST_FOR_ISA, min_abreast_##name, name, min)

/* Of the elements that tie with `best`, the one that a fold in order gives. Only NaNs and zeros can differ. */
#define DEFINE_FLOAT_TIE(name, ...)                                                                                    \
    TD_INLINE td_stored_##name break_tie_##name(td_stored_##name best, const td_stored_##name *x, size_t length) {     \
        if (isnan(td_load_##name(best))) {                                                                             \
            size_t last = length - 1;                                                                                  \
            while (!isnan(td_load_##name(x[last]))) last--;                                                            \
            return x[last];                                                                                            \
        }                                                                                                              \
        if (td_load_##name(best) != 0) return best;                                                                    \
        size_t first = 0;                                                                                              \
        while (td_load_##name(x[first]) != 0) first++;                                                                 \
        return x[first];                                                                                               \
    }
#define ANY_TIE(best, x, length) (best)

/* Lane j takes every element whose position is j modulo LANES, so that no comparison waits for the one before. The
 * lanes start from the last elements, which covers the remainder: meeting an element twice changes no extreme. */
#define DEFINE_COLUMN_IN_LANES(name, step, break_tie)                                                                  \
    TD_INLINE td_stored_##name step##_column_##name(td_stored_##name so_far, const td_stored_##name *x, size_t length, \
                                                    size_t stride) {                                                   \
        if (stride > 1 || length < LANES) {                                                                            \
            for (size_t i = 0; i < length; i++) so_far = step##_##name(so_far, x[i * stride]);                         \
            return so_far;                                                                                             \
        }                                                                                                              \
        td_stored_##name lanes[LANES], half[LANES / 2], quarter[LANES / 4];                                            \
        for (size_t j = 0; j < LANES; j++) lanes[j] = x[length - LANES + j];                                           \
        size_t i = 0;                                                                                                  \
        if (length > 8 * (size_t)LANES && td_isa_selected() == TD_ISA_AVX512) { /* it needs twice the lanes */         \
            td_stored_##name more[LANES];                                                                              \
            for (size_t j = 0; j < LANES; j++) more[j] = lanes[j];                                                     \
            for (; i + 2 * (size_t)LANES < length; i += 2 * (size_t)LANES) {                                           \
                for (size_t j = 0; j < LANES; j++) lanes[j] = step##_##name(lanes[j], x[i + j]);                       \
                for (size_t j = 0; j < LANES; j++) more[j] = step##_##name(more[j], x[i + LANES + j]);                 \
            }                                                                                                          \
            for (size_t j = 0; j < LANES; j++) lanes[j] = step##_##name(lanes[j], more[j]);                            \
        }                                                                                                              \
        for (; i + LANES < length; i += LANES)                                                                         \
            for (size_t j = 0; j < LANES; j++) lanes[j] = step##_##name(lanes[j], x[i + j]);                           \
        for (size_t j = 0; j < LANES / 2; j++) half[j] = step##_##name(lanes[j], lanes[j + LANES / 2]);                \
        for (size_t j = 0; j < LANES / 4; j++) quarter[j] = step##_##name(half[j], half[j + LANES / 4]);               \
        td_stored_##name best = quarter[0];                                                                            \
        for (size_t j = 1; j < LANES / 4; j++) best = step##_##name(best, quarter[j]);                                 \
        return step##_##name(so_far, break_tie(best, x, length));                                                      \
    }
#define DEFINE_FLOAT_COLUMN_IN_LANES(name, dtype, step) DEFINE_COLUMN_IN_LANES(name, step, break_tie_##name)

/* Narrower integers have an instruction for each extreme, which is quick enough to wait for. */
#define DEFINE_EXTREME_COLUMNS(step)                                                                                   \
    FOR_NARROW_INTEGERS(DEFINE_COLUMN_IN_ORDER, step)                                                                  \
    DEFINE_COLUMN_IN_LANES(int64, step, ANY_TIE)                                                                       \
    DEFINE_COLUMN_IN_LANES(uint64, step, ANY_TIE)                                                                      \
    TD_FOR_FLOATS(DEFINE_FLOAT_COLUMN_IN_LANES, step)

/* `start` is what a fresh fold has before its first row, for column j of x. After i rows, out[j] is the fold of the
 * first i elements of column j; the columns are independent, which is what vectorises. */
#define DEFINE_FOLD_FOR_ISA(function, isa, name, step, start, narrow)                                                  \
    TD_TARGET(isa)                                                                                                     \
    static void function(void *restrict row, const void *restrict rows, size_t length, size_t width, bool fresh) {     \
        td_stored_##name *out = row;                                                                                   \
        const td_stored_##name *x = rows;                                                                              \
        if (width == 1) {                                                                                              \
            const size_t j = 0;                                                                                        \
            out[j] = step##_column_##name(fresh ? start : out[j], x, length, 1);                                       \
            return;                                                                                                    \
        }                                                                                                              \
        if (width <= (narrow)) {                                                                                       \
            for (size_t j = 0; j < width; j++)                                                                         \
                out[j] = step##_column_##name(fresh ? start : out[j], x + j, length, width);                           \
            return;                                                                                                    \
        }                                                                                                              \
        if (fresh)                                                                                                     \
            for (size_t j = 0; j < width; j++) out[j] = start;                                                         \
        size_t i = 0;                                                                                                  \
        for (; i + 1 < length; i += 2) /* two rows for each load and store of `out` */                                 \
            for (size_t j = 0; j < width; j++)                                                                         \
                out[j] = step##_##name(step##_##name(out[j], x[i * width + j]), x[(i + 1) * width + j]);               \
        if (i < length)                                                                                                \
            for (size_t j = 0; j < width; j++) out[j] = step##_##name(out[j], x[i * width + j]);                       \
    }

#define DEFINE_ARITHMETIC_FOLDS(name, ...)                                                                             \
    TD_FOR_EACH_ISA(DEFINE_FOLD_FOR_ISA, fold_sum_##name, name, sum, 0, NARROW_SUM)                                    \
    TD_FOR_EACH_ISA(DEFINE_FOLD_FOR_ISA, fold_product_##name, name, product, 1, NARROW_SUM)
/* An extreme starts from the first row, as meeting it twice changes nothing. */
#define DEFINE_EXTREME_FOLDS(name, ...)                                                                                \
    TD_FOR_EACH_ISA(DEFINE_FOLD_FOR_ISA, fold_max_##name, name, max, x[j], 1)                                          \
    TD_FOR_EACH_ISA(DEFINE_FOLD_FOR_ISA, fold_min_##name, name, min, x[j], 1)

#define DEFINE_DIVIDE_FOR_ISA(function, isa, name)                                                                     \
    TD_TARGET(isa) static void function(void *row, size_t width, size_t length, td_reducer reducer) {                  \
        td_stored_##name *out = row;                                                                                   \
        td_stored_##name divisor =                                                                                     \
            (td_stored_##name)(reducer == TD_REDUCE_SQRTN ? sqrt((double)length) : (double)length);                    \
        for (size_t j = 0; j < width; j++) out[j] /= divisor;                                                          \
    }
#define DEFINE_DIVIDE(name, ...) TD_FOR_EACH_ISA(DEFINE_DIVIDE_FOR_ISA, divide_##name, name)
#define WIDTH_OF(name, dtype, ...) [dtype] = sizeof(td_stored_##name),
// NOLINTEND(bugprone-macro-parentheses)

TD_FOR_INTEGERS(DEFINE_INTEGER_STEPS, )
TD_FOR_FLOATS(DEFINE_FLOAT_EXTREME_STEPS, )
TD_FOR_FLOATS(DEFINE_FLOAT_TIE, )
TD_FOR_INTEGERS(DEFINE_COLUMN_IN_ORDER, sum)
TD_FOR_INTEGERS(DEFINE_COLUMN_IN_ORDER, product)
FOR_SUMMED_FLOATS(DEFINE_FLOAT_ARITHMETIC, sum, +)
FOR_SUMMED_FLOATS(DEFINE_FLOAT_ARITHMETIC, product, *)
DEFINE_EXTREME_COLUMNS(max)
DEFINE_EXTREME_COLUMNS(min)
FOR_SUMMED(DEFINE_ARITHMETIC_FOLDS, )
TD_FOR_NUMBERS(DEFINE_EXTREME_FOLDS, )
FOR_SUMMED_FLOATS(DEFINE_ABREAST, )
FOR_SUMMED(DEFINE_EXTREMES_ABREAST, )
FOR_SUMMED_FLOATS(DEFINE_DIVIDE, )
TD_DEFINE_LOOP(widen, float32, float16, absent, absent, TD_GIVES(a))
TD_DEFINE_LOOP(narrow, float16, float32, absent, absent, TD_GIVES(a))

static td_loop *const widenings[TD_ISA_COUNT] = TD_BY_ISA(widen);
static td_loop *const narrowings[TD_ISA_COUNT] = TD_BY_ISA(narrow);
static fold_abreast *const products_abreast[TD_DTYPE_COUNT][TD_ISA_COUNT] = {
    FOR_SUMMED_FLOATS(TD_BY_DTYPE_AND_ISA, product_abreast)};
static fold_abreast *const sums_abreast[TD_DTYPE_COUNT][TD_ISA_COUNT] = {
    FOR_SUMMED_FLOATS(TD_BY_DTYPE_AND_ISA, sum_abreast)};
static fold_abreast *const maxima_abreast[TD_DTYPE_COUNT][TD_ISA_COUNT] = {
    FOR_SUMMED(TD_BY_DTYPE_AND_ISA, max_abreast)};
static fold_abreast *const minima_abreast[TD_DTYPE_COUNT][TD_ISA_COUNT] = {
    FOR_SUMMED(TD_BY_DTYPE_AND_ISA, min_abreast)};
static fold *const sums[TD_DTYPE_COUNT][TD_ISA_COUNT] = {FOR_SUMMED(TD_BY_DTYPE_AND_ISA, fold_sum)};
static fold *const products[TD_DTYPE_COUNT][TD_ISA_COUNT] = {FOR_SUMMED(TD_BY_DTYPE_AND_ISA, fold_product)};
static fold *const maxima[TD_DTYPE_COUNT][TD_ISA_COUNT] = {TD_FOR_NUMBERS(TD_BY_DTYPE_AND_ISA, fold_max)};
static fold *const minima[TD_DTYPE_COUNT][TD_ISA_COUNT] = {TD_FOR_NUMBERS(TD_BY_DTYPE_AND_ISA, fold_min)};
static divide *const divisions[TD_DTYPE_COUNT][TD_ISA_COUNT] = {FOR_SUMMED_FLOATS(TD_BY_DTYPE_AND_ISA, divide)};
static const size_t element_bytes[TD_DTYPE_COUNT] = {TD_FOR_NUMBERS(WIDTH_OF, )};

/* One reduction under way. */
typedef struct {
    td_reduction job;
    fold *fold_rows;
    divide *divide_row; /* NULL unless the reducer divides */
    size_t row_bytes, tile_rows;
    size_t untold; /* elements that are done, and that `proceed` has not been told of */
} walk;

/* Tells `proceed` once the untold elements make a tile. */
static inline bool note_progress(walk *w, size_t elements) {
    w->untold += elements;
    if (w->untold < TILE || !w->job.proceed) return true;
    size_t tile = w->untold;
    w->untold = 0;
    return w->job.proceed(w->job.context, tile);
}

static bool reduce_segment(walk *w, char *row, const char *rows, size_t length) {
    /* `row` holds the fold of the first `done` rows. */
    for (size_t done = 0; done < length; done += w->tile_rows) {
        size_t count = td_min_size(w->tile_rows, length - done);
        w->fold_rows(row, rows + done * w->row_bytes, count, w->job.width, done == 0);
        if (!note_progress(w, count * w->job.width)) return false;
    }
    if (w->divide_row) w->divide_row(row, w->job.width, length, w->job.reducer);
    return true;
}

static void widen_rows(float *wide, const uint16_t *rows, size_t count, size_t columns, size_t width) {
    td_loop *widen = widenings[td_isa_selected()];
    size_t stretches = columns == width ? 1 : count, stretch = columns == width ? count * columns : columns;
    for (size_t i = 0; i < stretches; i++) {
        const uint16_t *from = rows + i * width;
        widen(wide + i * stretch, from, from, from, stretch, false);
    }
}

/* Folds float16 in float32, some columns at a time, and rounds each result once. */
static bool reduce_segment_widened(walk *w, uint16_t *row, const uint16_t *rows, size_t length) {
    float wide[WIDENED], totals[WIDENED_COLUMNS];
    size_t width = w->job.width;
    for (size_t first = 0; first < width; first += WIDENED_COLUMNS) {
        size_t columns = td_min_size(WIDENED_COLUMNS, width - first), most_rows = WIDENED / columns;
        for (size_t done = 0; done < length; done += most_rows) {
            size_t count = td_min_size(most_rows, length - done);
            widen_rows(wide, rows + done * width + first, count, columns, width);
            w->fold_rows(totals, wide, count, columns, done == 0);
            if (!note_progress(w, count * columns)) return false;
        }
        if (w->divide_row) w->divide_row(totals, columns, length, w->job.reducer);
        narrowings[td_isa_selected()](row + first, totals, totals, totals, columns, false);
    }
    return true;
}

/* Folds the first `segments`, a multiple of ABREAST. They have one length, which is not 0, and one column. */
static bool reduce_segments_abreast(walk *w, fold_abreast *advance, char *dst, const char *src, size_t segments) {
    size_t length = w->job.length;
    for (size_t segment = 0; segment < segments; segment += ABREAST) {
        char *totals = dst + segment * w->row_bytes;
        for (size_t done = 0; done < length; done += TILE) {
            size_t count = td_min_size(TILE, length - done);
            advance(totals, src + (segment * length + done) * w->row_bytes, count, length, done == 0);
            if (!note_progress(w, count * ABREAST)) return false;
        }
        if (w->divide_row) w->divide_row(totals, ABREAST, length, w->job.reducer);
    }
    return true;
}

bool td_reduce(void *dst, const void *src, const td_reduction *reduction) {
    const td_reduction job = *reduction;
    if (job.width == 0) return true;
    bool divides = job.reducer == TD_REDUCE_MEAN || job.reducer == TD_REDUCE_SQRTN;
    bool chooses = job.reducer == TD_REDUCE_MAX || job.reducer == TD_REDUCE_MIN,
         multiplies = job.reducer == TD_REDUCE_PROD;
    bool widens = !chooses && job.dtype == TD_FLOAT16;
    td_dtype folded = widens ? TD_FLOAT32 : job.dtype;
    td_isa level = td_isa_selected();
    fold *const(*extremes)[TD_ISA_COUNT] = job.reducer == TD_REDUCE_MAX ? maxima : minima;
    fold *const(*arithmetic)[TD_ISA_COUNT] = multiplies ? products : sums;
    fold_abreast *abreast = (multiplies ? products_abreast : sums_abreast)[job.dtype][level];
    if (chooses) {
        fold_abreast *const(*both)[TD_ISA_COUNT] = job.reducer == TD_REDUCE_MAX ? maxima_abreast : minima_abreast;
        abreast = job.length < LANES ? both[job.dtype][level] : NULL;
    }
    walk w = {.job = job,
              .fold_rows = (chooses ? extremes : arithmetic)[folded][level],
              .divide_row = divides ? divisions[folded][level] : NULL,
              .row_bytes = job.width * element_bytes[job.dtype],
              .tile_rows = td_max_size(TILE / job.width, 1)};

    size_t segment = 0;
    if (abreast && job.width == 1 && !job.offsets && job.length > 0) {
        segment = job.segments - job.segments % ABREAST;
        if (!reduce_segments_abreast(&w, abreast, dst, src, segment)) return false;
    }
    for (; segment < job.segments; segment++) {
        size_t first = job.offsets ? (size_t)job.offsets[segment] : segment * job.length;
        size_t length = job.offsets ? (size_t)job.offsets[segment + 1] - first : job.length;
        void *row = (char *)dst + segment * w.row_bytes;
        const void *rows = (const char *)src + first * w.row_bytes;
        if (length == 0) {
            td_fill(row, job.empty, element_bytes[job.dtype], job.width);
            if (!note_progress(&w, job.width)) return false;
        } else if (!(widens ? reduce_segment_widened(&w, row, rows, length) : reduce_segment(&w, row, rows, length))) {
            return false;
        }
    }
    return true;
}

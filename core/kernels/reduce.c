#include "core/kernels/reduce.h"

#include "core/kernels/isa.h"
#include "core/kernels/map.h"

#include <math.h>

enum {
    TILE = 1 << 14, /* elements between two calls of `proceed` */
    LANES = 32,     /* extremes that are sought side by side in one column */
    NARROW_SUM = 4, /* up to so many columns are quicker summed one by one, in a register, than a row at a time */
};

/* Folds `length` rows, at least one, into `row`: from nothing if `fresh`, and otherwise from what it holds. */
typedef void fold(void *restrict row, const void *restrict rows, size_t length, size_t width, bool fresh);
typedef void divide(void *row, size_t width, size_t length, td_reducer reducer);

// NOLINTBEGIN(bugprone-macro-parentheses)
/* A step takes the result so far and the next element. */
#define DEFINE_INTEGER_STEPS(name, ...)                                                                                \
    TD_INLINE td_stored_##name sum_##name(td_stored_##name so_far, td_stored_##name next) {                            \
        return (td_stored_##name)((uint64_t)so_far + (uint64_t)next);                                                  \
    }                                                                                                                  \
    TD_INLINE td_stored_##name max_##name(td_stored_##name so_far, td_stored_##name next) {                            \
        return next > so_far ? next : so_far;                                                                          \
    }                                                                                                                  \
    TD_INLINE td_stored_##name min_##name(td_stored_##name so_far, td_stored_##name next) {                            \
        return next < so_far ? next : so_far;                                                                          \
    }

#define DEFINE_FLOAT_STEPS(name, ...)                                                                                  \
    TD_INLINE td_stored_##name sum_##name(td_stored_##name so_far, td_stored_##name next) {                            \
        td_value_##name total = td_load_##name(so_far);                                                                \
        return td_store_##name(total + TD_YIELDING_TO_NAN(td_load_##name(next), total));                               \
    }                                                                                                                  \
    TD_INLINE td_stored_##name max_##name(td_stored_##name so_far, td_stored_##name next) {                            \
        td_value_##name value = td_load_##name(next);                                                                  \
        bool replaces = (value > td_load_##name(so_far)) | (isnan(value) != 0);                                        \
        return replaces ? next : so_far;                                                                               \
    }                                                                                                                  \
    TD_INLINE td_stored_##name min_##name(td_stored_##name so_far, td_stored_##name next) {                            \
        td_value_##name value = td_load_##name(next);                                                                  \
        bool replaces = (value < td_load_##name(so_far)) | (isnan(value) != 0);                                        \
        return replaces ? next : so_far;                                                                               \
    }

/* Folds one column in a register. With a stride of 1 this vectorises for integers, whose order does not matter. */
#define DEFINE_COLUMN_IN_ORDER(name, dtype, step)                                                                      \
    TD_INLINE td_stored_##name step##_column_##name(td_stored_##name so_far, const td_stored_##name *x, size_t length, \
                                                    size_t stride) {                                                   \
        for (size_t i = 0; i < length; i++) so_far = step##_##name(so_far, x[i * stride]);                             \
        return so_far;                                                                                                 \
    }

/* Each addition waits for the one before, so the care for two NaNs is taken only once there has been one. */
#define DEFINE_FLOAT_SUM_COLUMN(name, ...)                                                                             \
    TD_INLINE td_stored_##name sum_column_##name(td_stored_##name so_far, const td_stored_##name *x, size_t length,    \
                                                 size_t stride) {                                                      \
        td_stored_##name total = so_far;                                                                               \
        for (size_t i = 0; i < length; i++)                                                                            \
            total = td_store_##name(td_load_##name(total) + td_load_##name(x[i * stride]));                            \
        if (!isnan(td_load_##name(total))) return total;                                                               \
        for (size_t i = 0; i < length; i++) so_far = sum_##name(so_far, x[i * stride]);                                \
        return so_far;                                                                                                 \
    }

/* For the extreme of floats, order matters only among NaNs and between 0 and -0. So lane j takes every element whose
 * position is j modulo LANES, and if the best of the lanes is a NaN or a zero, a search finds the one that counts. */
#define DEFINE_COLUMN_IN_LANES(name, dtype, step)                                                                      \
    TD_INLINE td_stored_##name step##_column_##name(td_stored_##name so_far, const td_stored_##name *x, size_t length, \
                                                    size_t stride) {                                                   \
        size_t whole = stride > 1 || length / LANES < 2 ? 0 : length - length % LANES;                                 \
        if (whole > 0) {                                                                                               \
            td_stored_##name lanes[LANES], best = x[0];                                                                \
            memcpy(lanes, x, sizeof lanes);                                                                            \
            for (size_t i = LANES; i < whole; i += LANES)                                                              \
                for (size_t j = 0; j < LANES; j++) lanes[j] = step##_##name(lanes[j], x[i + j]);                       \
            for (size_t j = 0; j < LANES; j++) best = step##_##name(best, lanes[j]);                                   \
            if (isnan(td_load_##name(best))) {                                                                         \
                size_t last = whole - 1;                                                                               \
                while (!isnan(td_load_##name(x[last]))) last--;                                                        \
                best = x[last];                                                                                        \
            } else if (td_load_##name(best) == 0) {                                                                    \
                size_t first = 0;                                                                                      \
                while (td_load_##name(x[first]) != 0) first++;                                                         \
                best = x[first];                                                                                       \
            }                                                                                                          \
            so_far = step##_##name(so_far, best);                                                                      \
        }                                                                                                              \
        for (size_t i = whole; i < length; i++) so_far = step##_##name(so_far, x[i * stride]);                         \
        return so_far;                                                                                                 \
    }

/* `start` is what a fresh fold has before its first row, for column j of x. After i rows, out[j] is the fold of the
 * first i elements of column j; the columns are independent, which is what vectorises. */
#define DEFINE_FOLD_FOR_ISA(function, attributes, name, step, start, narrow)                                           \
    attributes static void function(void *restrict row, const void *restrict rows, size_t length, size_t width,        \
                                    bool fresh) {                                                                      \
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

/* An extreme starts from the first row, as meeting it twice changes nothing. */
#define DEFINE_FOLDS(name, ...)                                                                                        \
    TD_FOR_EACH_ISA(DEFINE_FOLD_FOR_ISA, fold_sum_##name, name, sum, 0, NARROW_SUM)                                    \
    TD_FOR_EACH_ISA(DEFINE_FOLD_FOR_ISA, fold_max_##name, name, max, x[j], 1)                                          \
    TD_FOR_EACH_ISA(DEFINE_FOLD_FOR_ISA, fold_min_##name, name, min, x[j], 1)

#define DEFINE_DIVIDE_FOR_ISA(function, attributes, name)                                                              \
    attributes static void function(void *row, size_t width, size_t length, td_reducer reducer) {                      \
        td_stored_##name *out = row;                                                                                   \
        td_value_##name divisor = (td_value_##name)length;                                                             \
        if (reducer == TD_REDUCE_SQRTN) divisor = td_load_##name(td_store_##name(sqrt((double)length)));               \
        for (size_t j = 0; j < width; j++) out[j] = td_store_##name(td_load_##name(out[j]) / divisor);                 \
    }
#define DEFINE_DIVIDE(name, ...) TD_FOR_EACH_ISA(DEFINE_DIVIDE_FOR_ISA, divide_##name, name)
#define WIDTH_OF(name, dtype, ...) [dtype] = sizeof(td_stored_##name),
// NOLINTEND(bugprone-macro-parentheses)

TD_FOR_INTEGERS(DEFINE_INTEGER_STEPS, )
TD_FOR_FLOATS(DEFINE_FLOAT_STEPS, )
TD_FOR_INTEGERS(DEFINE_COLUMN_IN_ORDER, sum)
TD_FOR_INTEGERS(DEFINE_COLUMN_IN_ORDER, max)
TD_FOR_INTEGERS(DEFINE_COLUMN_IN_ORDER, min)
TD_FOR_FLOATS(DEFINE_FLOAT_SUM_COLUMN, )
TD_FOR_FLOATS(DEFINE_COLUMN_IN_LANES, max)
TD_FOR_FLOATS(DEFINE_COLUMN_IN_LANES, min)
TD_FOR_NUMBERS(DEFINE_FOLDS, )
TD_FOR_FLOATS(DEFINE_DIVIDE, )

static fold *const sums[TD_DTYPE_COUNT][TD_ISA_COUNT] = {TD_FOR_NUMBERS(TD_BY_DTYPE_AND_ISA, fold_sum)};
static fold *const maxima[TD_DTYPE_COUNT][TD_ISA_COUNT] = {TD_FOR_NUMBERS(TD_BY_DTYPE_AND_ISA, fold_max)};
static fold *const minima[TD_DTYPE_COUNT][TD_ISA_COUNT] = {TD_FOR_NUMBERS(TD_BY_DTYPE_AND_ISA, fold_min)};
static divide *const divisions[TD_DTYPE_COUNT][TD_ISA_COUNT] = {TD_FOR_FLOATS(TD_BY_DTYPE_AND_ISA, divide)};
static const size_t element_bytes[TD_DTYPE_COUNT] = {TD_FOR_NUMBERS(WIDTH_OF, )};

static fold *fold_for(td_reducer reducer, td_dtype dtype) {
    switch (reducer) {
    case TD_REDUCE_MAX: return maxima[dtype][td_kernels_level()];
    case TD_REDUCE_MIN: return minima[dtype][td_kernels_level()];
    default: return sums[dtype][td_kernels_level()];
    }
}

/* Adds `elements` to those that `proceed` has not been told of, and tells it once they make a tile. */
static inline bool note_progress(const td_reduction *job, size_t *untold, size_t elements) {
    *untold += elements;
    if (*untold < TILE || !job->proceed) return true;
    size_t tile = *untold;
    *untold = 0;
    return job->proceed(job->context, tile);
}

bool td_reduce(void *dst, const void *src, const td_reduction *reduction) {
    const td_reduction job = *reduction;
    if (job.width == 0) return true;
    fold *fold_rows = fold_for(job.reducer, job.dtype);
    divide *divide_row = divisions[job.dtype][td_kernels_level()];
    bool divides = job.reducer == TD_REDUCE_MEAN || job.reducer == TD_REDUCE_SQRTN;
    size_t row_bytes = job.width * element_bytes[job.dtype];
    size_t tile_rows = td_max_size(TILE / job.width, 1), untold = 0;

    for (size_t segment = 0; segment < job.segments; segment++) {
        char *row = (char *)dst + segment * row_bytes;
        size_t first = job.offsets ? (size_t)job.offsets[segment] : segment * job.length;
        size_t length = job.offsets ? (size_t)job.offsets[segment + 1] - first : job.length;
        if (length == 0) {
            td_fill(row, job.empty, element_bytes[job.dtype], job.width);
            if (!note_progress(&job, &untold, job.width)) return false;
            continue;
        }
        /* `row` holds the fold of the segment's first `done` rows. */
        for (size_t done = 0; done < length; done += tile_rows) {
            size_t rows = td_min_size(tile_rows, length - done);
            fold_rows(row, (const char *)src + (first + done) * row_bytes, rows, job.width, done == 0);
            if (!note_progress(&job, &untold, rows * job.width)) return false;
        }
        if (divides) divide_row(row, job.width, length, job.reducer);
    }
    return true;
}

#include "core/op/segments/scan.h"

#include "core/base/sizes.h"
#include "core/kernels/isa.h"

#include <math.h>

enum { COLUMNS = 1024 };                  /* that are scanned side by side */
enum { FEW_COLUMNS = 4, WIDE_ROWS = 16 }; /* with more columns, so many rows lie between two polls */
enum { SHORT = 256 };                     /* rows in a segment that is not worth a call of its own */
enum { SEGMENT_NS = 4, ELEMENT_NS = 2 };

typedef struct {
    double mean, weight;
} weighted_mean;

/* Some rows of some columns, `stride` elements apart. They follow the rows that made `carried`, unless `fresh`. */
typedef struct {
    void *out;
    const void *x;
    size_t rows, columns;
    ptrdiff_t stride;
    bool fresh;
    double decay;
} stretch;

typedef struct {
    void (*advance[TD_ISA_COUNT])(void *restrict carried, const stretch *s);
    /* Scans the whole of segments [first, end), which have one column, forwards and inclusively. */
    void (*scan_short)(void *restrict out, const void *restrict x, const td_scan *scan, size_t first, size_t end);
} scanner;

/* The shares of the old mean and the new item depend only on the weight, so the mean never waits for a division. */
TD_INLINE double advance_mean(weighted_mean *so_far, double next, double decay) {
    double old = so_far->weight * decay;
    so_far->weight = old;
    if (!isfinite(next)) return so_far->mean;
    so_far->weight = old + 1;
    double share = 1 / so_far->weight;
    if (old == 0)
        so_far->mean = next;
    else if (so_far->mean != next)
        so_far->mean = so_far->mean * (old * share) + next * share;
    return so_far->mean;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
/* `step` is an expression that updates `so_far` with `next`, and gives the result. */
#define DEFINE_SCAN(function, name, Carried, start, step)                                                              \
    TD_INLINE td_stored_##name function##_step(Carried *so_far, td_value_##name next, double decay) {                  \
        (void)decay;                                                                                                   \
        return td_store_##name(step);                                                                                  \
    }                                                                                                                  \
    static void function##_short(void *restrict results, const void *restrict items, const td_scan *scan,              \
                                 size_t first, size_t end) {                                                           \
        td_stored_##name *out = results;                                                                               \
        const td_stored_##name *x = items;                                                                             \
        const td_scan job = *scan;                                                                                     \
        for (size_t segment = first, i = td_segment_start(&job.segments, first); segment < end; segment++) {           \
            Carried so_far = start;                                                                                    \
            for (size_t stop = td_segment_start(&job.segments, segment + 1); i < stop; i++)                            \
                out[i] = function##_step(&so_far, td_load_##name(x[i]), job.decay);                                    \
        }                                                                                                              \
    }                                                                                                                  \
    TD_FOR_EACH_ISA(DEFINE_ADVANCE_FOR_ISA, function, function##_step, name, Carried, start)

#define DEFINE_ADVANCE_FOR_ISA(function, isa, step, name, Carried, start)                                              \
    TD_TARGET(isa) static void function(void *restrict carried, const stretch *s) {                                    \
        Carried *kept = carried;                                                                                       \
        td_stored_##name *restrict out = s->out;                                                                       \
        const td_stored_##name *restrict x = s->x;                                                                     \
        const ptrdiff_t rows = (ptrdiff_t)s->rows, columns = (ptrdiff_t)s->columns, stride = s->stride;                \
        const double decay = s->decay;                                                                                 \
        if (columns == 1) {                                                                                            \
            Carried so_far = s->fresh ? start : *kept;                                                                 \
            for (ptrdiff_t i = 0; i < rows; i++)                                                                       \
                out[i * stride] = step(&so_far, td_load_##name(x[i * stride]), decay);                                 \
            *kept = so_far;                                                                                            \
            return;                                                                                                    \
        }                                                                                                              \
        if (s->fresh)                                                                                                  \
            for (ptrdiff_t j = 0; j < columns; j++) kept[j] = start;                                                   \
        for (ptrdiff_t i = 0; i < rows; i++)                                                                           \
            for (ptrdiff_t j = 0; j < columns; j++)                                                                    \
                out[i * stride + j] = step(&kept[j], td_load_##name(x[i * stride + j]), decay);                        \
    }

#define LESSER (*so_far = next < *so_far ? next : *so_far)
#define GREATER (*so_far = next > *so_far ? next : *so_far)
#define IS_SIGNED(name) ((td_value_##name) ~0ULL < 1)
#define LARGEST(name) ((td_value_##name)(UINT64_MAX >> (64 - 8 * sizeof(td_value_##name) + IS_SIGNED(name))))
#define WRAPPED(name, sign) (*so_far = (td_value_##name)((uint64_t)(*so_far)sign(uint64_t) next))

#define DEFINE_INTEGER_SCANS(name, ...)                                                                                \
    DEFINE_SCAN(sum_##name, name, td_value_##name, 0, WRAPPED(name, +))                                                \
    DEFINE_SCAN(prod_##name, name, td_value_##name, 1, WRAPPED(name, *))                                               \
    DEFINE_SCAN(min_##name, name, td_value_##name, LARGEST(name), LESSER)                                              \
    DEFINE_SCAN(max_##name, name, td_value_##name, (td_value_##name) ~LARGEST(name), GREATER)                          \
    DEFINE_SCAN(ffill_##name, name, td_value_##name, 0, *so_far = next)

/* A sum starts from -0, which leaves any first element as it is. Which of two NaNs an addition gives depends on
 * the instruction set, so a plain sum gives neither, but always the same one. */
#define KEEPING_NAN(update) (update, isnan(next) ? next : *so_far)
#define DEFINE_FLOAT_SCANS(name, ...)                                                                                  \
    DEFINE_SCAN(plain_sum_##name, name, td_value_##name, -0.0F, (*so_far += next, isnan(*so_far) ? NAN : *so_far))     \
    DEFINE_SCAN(sum_##name, name, td_value_##name, -0.0F, KEEPING_NAN(*so_far += isnan(next) ? 0 : next))              \
    DEFINE_SCAN(prod_##name, name, td_value_##name, 1, KEEPING_NAN(*so_far *= isnan(next) ? 1 : next))                 \
    DEFINE_SCAN(min_##name, name, td_value_##name, INFINITY, KEEPING_NAN(LESSER))                                      \
    DEFINE_SCAN(max_##name, name, td_value_##name, -INFINITY, KEEPING_NAN(GREATER))                                    \
    DEFINE_SCAN(ffill_##name, name, td_value_##name, NAN, *so_far = isnan(next) ? *so_far : next)                      \
    DEFINE_SCAN(ewma_##name, name, weighted_mean, ((weighted_mean){NAN, 0}), advance_mean(so_far, next, decay))
// NOLINTEND(bugprone-macro-parentheses)

TD_FOR_INTEGERS(DEFINE_INTEGER_SCANS, )
TD_FOR_FLOATS(DEFINE_FLOAT_SCANS, )

#define SCANNER(name, dtype, prefix) [dtype] = {TD_BY_ISA(prefix##_##name), prefix##_##name##_short},
static const scanner scanners[TD_SCANNER_COUNT][TD_DTYPE_COUNT] = {
    [TD_SCAN_SUM] = {TD_FOR_NUMBERS(SCANNER, sum)},
    [TD_SCAN_PROD] = {TD_FOR_NUMBERS(SCANNER, prod)},
    [TD_SCAN_MIN] = {TD_FOR_NUMBERS(SCANNER, min)},
    [TD_SCAN_MAX] = {TD_FOR_NUMBERS(SCANNER, max)},
    [TD_SCAN_FFILL] = {TD_FOR_NUMBERS(SCANNER, ffill)},
    [TD_SCAN_EWMA] = {TD_FOR_FLOATS(SCANNER, ewma)},
    [TD_SCAN_PLAIN_SUM] = {TD_FOR_INTEGERS(SCANNER, sum) TD_FOR_FLOATS(SCANNER, plain_sum)},
};

/* Scans one segment, some columns and some rows at a time. */
static td_status scan_segment(td_call *call, const td_tensor *x, const td_scan *scan, size_t segment, void *carried) {
    size_t first = td_segment_start(&scan->segments, segment),
           length = td_segment_start(&scan->segments, segment + 1) - first;
    size_t width = scan->segments.width;
    ptrdiff_t size = (ptrdiff_t)td_dtype_size(x->dtype);
    stretch s = {.stride = scan->reverse ? -(ptrdiff_t)width : (ptrdiff_t)width, .decay = scan->decay};
    for (size_t column = 0; length > 0 && column < width; column += COLUMNS) {
        ptrdiff_t start = (ptrdiff_t)((scan->reverse ? first + length - 1 : first) * width + column);
        s.columns = td_min_size(COLUMNS, width - column);
        if (scan->exclusive) {
            memset((char *)call->out->data + start * size, 0, s.columns * (size_t)size);
            TD_TRY(td_call_progress(call, s.columns));
        }
        for (size_t done = 0, rows = length - scan->exclusive; done < rows; done += s.rows) {
            ptrdiff_t at = start + (ptrdiff_t)done * s.stride;
            s.x = (const char *)x->data + at * size;
            s.out = (char *)call->out->data + (scan->exclusive ? at + s.stride : at) * size;
            s.rows = td_min_size(s.columns > FEW_COLUMNS ? WIDE_ROWS : TD_TILE, rows - done);
            s.fresh = done == 0;
            scanners[scan->scanner][x->dtype].advance[td_isa_selected()](carried, &s);
            TD_TRY(td_call_progress(call, s.rows * s.columns * ELEMENT_NS));
        }
    }
    return td_call_progress(call, SEGMENT_NS);
}

td_status td_call_scan(td_call *call, const td_tensor *x, td_scan scan) {
    if (td_tensor_count(x) == 0) return TD_OK;
    TD_TRY(td_call_charge(call, scan.segments.count, SEGMENT_NS));
    TD_TRY(td_call_charge(call, td_tensor_count(x), ELEMENT_NS));
    void *carried =
        td_arena_alloc(call->arena, td_min_size(COLUMNS, scan.segments.width), sizeof(weighted_mean), call->err);
    if (!carried) return td_failure(call->err);
    for (size_t segment = 0; segment < scan.segments.count;) {
        size_t end = scan.reverse || scan.exclusive ? segment : td_short_segments_end(&scan.segments, segment, SHORT);
        if (end == segment) {
            TD_TRY(scan_segment(call, x, &scan, segment++, carried));
            continue;
        }
        scanners[scan.scanner][x->dtype].scan_short(call->out->data, x->data, &scan, segment, end);
        size_t rows = td_segment_start(&scan.segments, end) - td_segment_start(&scan.segments, segment);
        TD_TRY(td_call_progress(call, (end - segment) * SEGMENT_NS + rows * ELEMENT_NS));
        segment = end;
    }
    return TD_OK;
}

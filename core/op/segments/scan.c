#include "core/op/segments/scan.h"

#include "core/base/sizes.h"

#include <math.h>

enum { COLUMNS = 1024 }; /* that are scanned side by side */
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

typedef void scan_stretch(void *restrict carried, const stretch *s);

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
    static void function(void *restrict carried, const stretch *s) {                                                   \
        Carried *kept = carried;                                                                                       \
        td_stored_##name *restrict out = s->out;                                                                       \
        const td_stored_##name *restrict x = s->x;                                                                     \
        const ptrdiff_t rows = (ptrdiff_t)s->rows, columns = (ptrdiff_t)s->columns, stride = s->stride;                \
        const double decay = s->decay;                                                                                 \
        if (columns == 1) {                                                                                            \
            Carried so_far = s->fresh ? start : *kept;                                                                 \
            for (ptrdiff_t i = 0; i < rows; i++)                                                                       \
                out[i * stride] = function##_step(&so_far, td_load_##name(x[i * stride]), decay);                      \
            *kept = so_far;                                                                                            \
            return;                                                                                                    \
        }                                                                                                              \
        if (s->fresh)                                                                                                  \
            for (ptrdiff_t j = 0; j < columns; j++) kept[j] = start;                                                   \
        for (ptrdiff_t i = 0; i < rows; i++)                                                                           \
            for (ptrdiff_t j = 0; j < columns; j++)                                                                    \
                out[i * stride + j] = function##_step(&kept[j], td_load_##name(x[i * stride + j]), decay);             \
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

/* A sum starts from -0, which leaves any first element as it is. */
#define KEEPING_NAN(update) (update, isnan(next) ? next : *so_far)
#define DEFINE_FLOAT_SCANS(name, ...)                                                                                  \
    DEFINE_SCAN(plain_sum_##name, name, td_value_##name, -0.0F, *so_far += next)                                       \
    DEFINE_SCAN(sum_##name, name, td_value_##name, -0.0F, KEEPING_NAN(*so_far += isnan(next) ? 0 : next))              \
    DEFINE_SCAN(prod_##name, name, td_value_##name, 1, KEEPING_NAN(*so_far *= isnan(next) ? 1 : next))                 \
    DEFINE_SCAN(min_##name, name, td_value_##name, INFINITY, KEEPING_NAN(LESSER))                                      \
    DEFINE_SCAN(max_##name, name, td_value_##name, -INFINITY, KEEPING_NAN(GREATER))                                    \
    DEFINE_SCAN(ffill_##name, name, td_value_##name, NAN, *so_far = isnan(next) ? *so_far : next)                      \
    DEFINE_SCAN(ewma_##name, name, weighted_mean, ((weighted_mean){NAN, 0}), advance_mean(so_far, next, decay))
// NOLINTEND(bugprone-macro-parentheses)

TD_FOR_INTEGERS(DEFINE_INTEGER_SCANS, )
TD_FOR_FLOATS(DEFINE_FLOAT_SCANS, )

static scan_stretch *const scans[TD_SCANNER_COUNT][TD_DTYPE_COUNT] = {
    [TD_SCAN_SUM] = {TD_FOR_NUMBERS(TD_BY_DTYPE, sum)},
    [TD_SCAN_PROD] = {TD_FOR_NUMBERS(TD_BY_DTYPE, prod)},
    [TD_SCAN_MIN] = {TD_FOR_NUMBERS(TD_BY_DTYPE, min)},
    [TD_SCAN_MAX] = {TD_FOR_NUMBERS(TD_BY_DTYPE, max)},
    [TD_SCAN_FFILL] = {TD_FOR_NUMBERS(TD_BY_DTYPE, ffill)},
    [TD_SCAN_EWMA] = {TD_FOR_FLOATS(TD_BY_DTYPE, ewma)},
    [TD_SCAN_PLAIN_SUM] = {TD_FOR_INTEGERS(TD_BY_DTYPE, sum) TD_FOR_FLOATS(TD_BY_DTYPE, plain_sum)},
};

td_status td_call_scan(td_call *call, const td_tensor *x, td_scan scan) {
    if (td_tensor_count(x) == 0) return TD_OK;
    TD_TRY(td_call_charge(call, scan.segments, SEGMENT_NS));
    TD_TRY(td_call_charge(call, td_tensor_count(x), ELEMENT_NS));
    size_t most_columns = td_min_size(COLUMNS, scan.width), tile_rows = TD_TILE / most_columns;
    void *carried = td_arena_alloc(call->arena, most_columns, sizeof(weighted_mean), call->err);
    if (!carried) return td_failure(call->err);

    scan_stretch *advance = scans[scan.scanner][x->dtype];
    ptrdiff_t size = (ptrdiff_t)td_dtype_size(x->dtype);
    stretch s = {.stride = scan.reverse ? -(ptrdiff_t)scan.width : (ptrdiff_t)scan.width, .decay = scan.decay};
    for (size_t segment = 0; segment < scan.segments; segment++) {
        size_t first = scan.offsets ? (size_t)scan.offsets[segment] : segment * scan.length;
        size_t length = scan.offsets ? (size_t)scan.offsets[segment + 1] - first : scan.length;
        for (size_t column = 0; length > 0 && column < scan.width; column += COLUMNS) {
            ptrdiff_t start = (ptrdiff_t)((scan.reverse ? first + length - 1 : first) * scan.width + column);
            s.columns = td_min_size(COLUMNS, scan.width - column);
            if (scan.exclusive) memset((char *)call->out->data + start * size, 0, s.columns * (size_t)size);
            for (size_t done = 0, rows = length - scan.exclusive; done < rows; done += s.rows) {
                ptrdiff_t at = start + (ptrdiff_t)done * s.stride;
                s.x = (const char *)x->data + at * size;
                s.out = (char *)call->out->data + (scan.exclusive ? at + s.stride : at) * size;
                s.rows = td_min_size(tile_rows, rows - done);
                s.fresh = done == 0;
                advance(carried, &s);
                TD_TRY(td_call_progress(call, s.rows * s.columns * ELEMENT_NS));
            }
            if (scan.exclusive) TD_TRY(td_call_progress(call, s.columns));
        }
        TD_TRY(td_call_progress(call, SEGMENT_NS));
    }
    return TD_OK;
}

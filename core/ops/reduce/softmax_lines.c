/* Every dtype is computed in float64 and rounded once. The C library's exp does not depend on --isa. */
#include "core/ops/reduce/softmax_lines.h"

#include "core/base/sizes.h"

#include <math.h>

enum { LINE_COST = 16 };

/* These move the part of a line whose elements are `stride` apart. `load` carries the greatest, and passes over NaN. */
typedef double load(double *restrict values, const void *restrict line, size_t stride, td_tile part, double greatest);
/* Stores values[i] * factor - offset. */
typedef void store(void *restrict line, const double *restrict values, size_t stride, td_tile part, double factor,
                   double offset);

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_MOVES(name, ...)                                                                                        \
    static double load_##name(double *restrict values, const void *restrict line, size_t stride, td_tile part,         \
                              double greatest) {                                                                       \
        for (size_t i = part.first; i < part.end; i++) {                                                               \
            values[i] = td_load_##name(((const td_stored_##name *)line)[i * stride]);                                  \
            greatest = values[i] > greatest ? values[i] : greatest;                                                    \
        }                                                                                                              \
        return greatest;                                                                                               \
    }                                                                                                                  \
    static void store_##name(void *restrict line, const double *restrict values, size_t stride, td_tile part,          \
                             double factor, double offset) {                                                           \
        for (size_t i = part.first; i < part.end; i++)                                                                 \
            ((td_stored_##name *)line)[i * stride] = td_store_##name(values[i] * factor - offset);                     \
    }
// NOLINTEND(bugprone-macro-parentheses)

TD_FOR_FLOATS(DEFINE_MOVES, )
static load *const loads[TD_DTYPE_COUNT] = {TD_FOR_FLOATS(TD_BY_DTYPE, load)};
static store *const stores[TD_DTYPE_COUNT] = {TD_FOR_FLOATS(TD_BY_DTYPE, store)};

/* The sum of a line's powers, whose terms of exactly 1 are counted apart: beside them, the others could be lost. */
typedef struct {
    double ones, others;
} power_sum;

/* Leaves in `values` their powers or, for a log, their differences from the greatest. */
static power_sum add_powers(power_sum sum, double *values, td_tile part, double greatest, bool gives_log) {
    for (size_t i = part.first; i < part.end; i++) {
        double difference = values[i] - greatest, power = exp(difference), one = difference == 0;
        sum.ones += one;
        sum.others += power - one;
        values[i] = gives_log ? difference : power;
    }
    return sum;
}

static td_status softmax_line(td_call *call, const td_tensor *x, const td_softmax *lines, size_t first, size_t length,
                              double *values) {
    size_t start = first * td_dtype_size(x->dtype);
    double greatest = -INFINITY;
    TD_FOR_TILES(tile, length, call) {
        greatest = loads[x->dtype](values, (const char *)x->data + start, lines->width, tile, greatest);
    }
    power_sum sum = {0};
    TD_FOR_TILES(tile, length, call) {
        sum = add_powers(sum, values, tile, greatest, lines->gives_log);
    }
    double factor = lines->gives_log ? 1 : 1 / (sum.ones + sum.others);
    double offset = lines->gives_log ? log1p(sum.ones - 1 + sum.others) : 0;
    TD_FOR_TILES(tile, length, call) {
        stores[x->dtype]((char *)call->out->data + start, values, lines->width, tile, factor, offset);
    }
    return td_call_progress(call, LINE_COST + length * TD_SOFTMAX_COST);
}

static size_t first_row(const td_softmax *lines, size_t segment) {
    return lines->offsets ? (size_t)lines->offsets[segment] : segment * lines->length;
}

td_status td_call_softmax(td_call *call, const td_tensor *x, td_softmax lines) {
    TD_TRY(td_call_alloc_like(call, x));
    size_t count = td_tensor_count(x), longest = 0;
    if (count == 0) return TD_OK;
    TD_TRY(
        td_call_charge(call, lines.segments + td_min_size(td_size_mul(lines.segments, lines.width), count), LINE_COST));
    TD_FOR_TILES(tile, lines.segments, call) {
        for (size_t segment = tile.first; segment < tile.end; segment++)
            longest = td_max_size(longest, first_row(&lines, segment + 1) - first_row(&lines, segment));
    }
    double *values = td_arena_alloc(call->arena, longest, sizeof *values, call->err);
    if (!values) return td_failure(call->err);

    TD_FOR_TILES(tile, lines.segments, call) {
        for (size_t segment = tile.first; segment < tile.end; segment++) {
            size_t row = first_row(&lines, segment), length = first_row(&lines, segment + 1) - row;
            for (size_t column = 0; column < lines.width && length > 0; column++)
                TD_TRY(softmax_line(call, x, &lines, row * lines.width + column, length, values));
        }
    }
    return TD_OK;
}

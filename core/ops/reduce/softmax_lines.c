/* Every dtype is computed in float64 and rounded once. A line is copied out and padded with minus infinity to whole
 * groups of LANES, each of which has its own greatest and its own sums: so every instruction set gives the same bits.
 */
#include "core/ops/reduce/softmax_lines.h"

#include "core/base/double_bits.h"
#include "core/base/sizes.h"
#include "core/kernels/isa.h"

#include <math.h>

enum { LANES = 8, LINE_COST = 32 };

/* Within 1e-15 of exp(x), for x that is not positive; unlike the C library's, it vectorises. With x = k ln 2 + r, it is
 * 2^k times the start of the series of exp(r). Scaling in two steps lets a result be subnormal. */
TD_INLINE double power_of(double x) {
    const double least = -746, rounder = 0x1.8p52, ln2_high = 0x1.62e42feep-1, ln2_low = 0x1.a39ef35793c76p-33;
    double bounded = x < least ? least : x;
    double k_in_low_bits = bounded * M_LOG2E + rounder, k = k_in_low_bits - rounder;
    double r = bounded - k * ln2_high - k * ln2_low, r2 = r * r, r4 = r2 * r2;
    /* In fours, which do not wait for each other. */
    double first = (1 + r * (1.0 / 2)) + r2 * (1.0 / 6 + r * (1.0 / 24));
    double second = (1.0 / 120 + r * (1.0 / 720)) + r2 * (1.0 / 5040 + r * (1.0 / 40320));
    double third = (1.0 / 362880 + r * (1.0 / 3628800)) + r2 * (1.0 / 39916800 + r * (1.0 / 479001600));
    double series = 1 + r * (first + r4 * (second + r4 * third));
    double scale = td_double_from_bits((td_double_bits(k_in_low_bits) + 1023 + 512) << 52);
    return series * (x < least ? 0 : scale) * 0x1p-512;
}

/* Of the padded `values` in `part`, which is whole groups. It passes over NaN. */
TD_INLINE void find_greatest(double *restrict greatest, const double *restrict values, td_tile part) {
    for (size_t i = part.first; i < part.end; i += LANES) {
#pragma GCC unroll 1
        for (size_t j = 0; j < LANES; j++) greatest[j] = values[i + j] > greatest[j] ? values[i + j] : greatest[j];
    }
}

/* The sum of a line's powers, whose terms of exactly 1 are counted apart: beside them, the others could be lost. */
typedef struct {
    double ones[LANES], others[LANES];
} power_sums;

/* Leaves in `values` their powers or, for a log, their differences from the greatest. */
TD_INLINE void add_powers(power_sums *restrict sums, double *restrict values, td_tile part, double greatest,
                          bool gives_log) {
    for (size_t i = part.first; i < part.end; i += LANES) {
#pragma GCC unroll 1
        for (size_t j = 0; j < LANES; j++) {
            double difference = values[i + j] - greatest, power = power_of(difference), one = difference == 0 ? 1 : 0;
            sums->ones[j] += one;
            sums->others[j] += power - one;
            values[i + j] = gives_log ? difference : power;
        }
    }
}

TD_INLINE double total_of(const double *lanes) {
    return ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) + ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]));
}

/* A result is value * factor - offset, or NaN if the line is `spoilt`. */
typedef struct {
    double factor, offset;
    bool spoilt;
} scaling;

TD_INLINE size_t padded_length(size_t length) {
    return (length + LANES - 1) / LANES * LANES;
}

/* `values` has a line, and room to pad it. */
TD_INLINE td_status weigh(td_call *call, double *values, size_t length, bool gives_log, scaling *result) {
    size_t padded = padded_length(length);
    for (size_t i = length; i < padded; i++) values[i] = -INFINITY;
    double lanes[LANES], greatest = -INFINITY;
    for (size_t j = 0; j < LANES; j++) lanes[j] = -INFINITY;
    TD_FOR_TILES(tile, padded, call) {
        find_greatest(lanes, values, tile);
    }
    for (size_t j = 0; j < LANES; j++) greatest = lanes[j] > greatest ? lanes[j] : greatest;

    power_sums sums = {0};
    TD_FOR_TILES(tile, padded, call) {
        if (gives_log)
            add_powers(&sums, values, tile, greatest, true);
        else
            add_powers(&sums, values, tile, greatest, false);
    }
    double ones = total_of(sums.ones), others = total_of(sums.others);
    *result = (scaling){.factor = gives_log ? 1 : 1 / (ones + others),
                        .offset = gives_log ? log1p(ones - 1 + others) : 0,
                        .spoilt = isnan(others)};
    return TD_OK;
}

/* `length` elements of x from `first` on, which are `stride` apart. */
typedef struct {
    size_t first, length, stride;
} line;

typedef td_status softmax(td_call *call, const td_tensor *x, line at, double *restrict values, bool gives_log);

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_SOFTMAX(name, ...) TD_FOR_EACH_ISA(DEFINE_SOFTMAX_FOR_ISA, softmax_##name, name)
#define DEFINE_SOFTMAX_FOR_ISA(function, isa, name)                                                                    \
    TD_TARGET(isa)                                                                                                     \
    static td_status function(td_call *call, const td_tensor *x, line at, double *restrict values, bool gives_log) {   \
        const td_stored_##name *in = (const td_stored_##name *)x->data + at.first;                                     \
        td_stored_##name *out = (td_stored_##name *)call->out->data + at.first;                                        \
        TD_FOR_TILES(tile, at.length, call) {                                                                          \
            for (size_t i = tile.first; i < tile.end; i++) values[i] = td_load_##name(in[i * at.stride]);              \
        }                                                                                                              \
        scaling s = {0};                                                                                               \
        TD_TRY(weigh(call, values, at.length, gives_log, &s));                                                         \
        TD_FOR_TILES(tile, at.length, call) {                                                                          \
            for (size_t i = tile.first; i < tile.end; i++)                                                             \
                out[i * at.stride] = td_store_##name(s.spoilt ? NAN : values[i] * s.factor - s.offset);                \
        }                                                                                                              \
        return td_call_progress(call, LINE_COST + at.length * TD_SOFTMAX_COST);                                        \
    }
// NOLINTEND(bugprone-macro-parentheses)

TD_FOR_FLOATS(DEFINE_SOFTMAX, )
static softmax *const softmaxes[TD_DTYPE_COUNT][TD_ISA_COUNT] = {TD_FOR_FLOATS(TD_BY_DTYPE_AND_ISA, softmax)};

td_status td_call_softmax(td_call *call, const td_tensor *x, td_segments lines, bool gives_log) {
    TD_TRY(td_call_alloc_like(call, x));
    size_t count = td_tensor_count(x), longest = 0;
    if (count == 0) return TD_OK;
    TD_TRY(td_call_charge(call, lines.count + td_min_size(td_size_mul(lines.count, lines.width), count), LINE_COST));
    TD_FOR_TILES(tile, lines.count, call) {
        for (size_t segment = tile.first; segment < tile.end; segment++)
            longest = td_max_size(longest, td_segment_start(&lines, segment + 1) - td_segment_start(&lines, segment));
    }
    double *values = td_arena_alloc(call->arena, padded_length(longest), sizeof *values, call->err);
    if (!values) return td_failure(call->err);

    softmax *softmax_line = softmaxes[x->dtype][td_isa_selected()];
    TD_FOR_TILES(tile, lines.count, call) {
        for (size_t segment = tile.first; segment < tile.end; segment++) {
            size_t row = td_segment_start(&lines, segment), length = td_segment_start(&lines, segment + 1) - row;
            for (size_t column = 0; column < lines.width && length > 0; column++)
                TD_TRY(
                    softmax_line(call, x, (line){row * lines.width + column, length, lines.width}, values, gives_log));
        }
    }
    return TD_OK;
}

/* A long line is taken a vector at a time. Short ones are laid side by side, one in each lane. The way depends
 * only on a line's length, so its bits do not depend on its neighbours. float16 is computed in float32. */
#define TD_WITH_AVX512
#include "core/ops/reduce/softmax_lines.h"

#include "core/base/half.h"
#include "core/base/sizes.h"
#include "core/kernels/kernels.h"
#include "core/kernels/math/exp_log.h"
#include "core/op/convert.h"

enum {
    LONGEST_SHORT = 32,
    GROUP = 16,         /* lines that are taken together: whole LANES of either dtype */
    GROUP_BYTES = 8192, /* a group of long lines ends once it has these, so that it stays in the nearest cache */
    PART = 512,         /* elements whose powers are added in their own dtype, before they join a sum in float64 */
    LINE_COST = 32,
};

/* `length` elements from `first` on. */
typedef struct {
    size_t first, length;
} line;

typedef struct {
    line lines[GROUP];
    size_t count, elements;
} line_group;

typedef struct {
    double ones, others;
} power_sums;

/* exp(x) times UNIT, for x that is not positive. UNIT keeps every power that counts a normal number, and cancels in a
 * share. This is 2^k 2^t. Its error grows with x, as that of x itself does: together they reach 8e-6 at -87. */
static const float UNIT_float32 = 0x1p64F;
TD_INLINE float power_float32(float x) {
    const float least = -130, rounder = TD_SINGLE_ROUNDER + 127 + 64; /* which leaves the bits of the exponent */
    const double *c = SINGLE_EXP2_SERIES;
    float exponent = x * (float)M_LOG2E, rounded = exponent + rounder;
    float t = exponent - (rounded - rounder), t2 = t * t;
    float high = (float)c[3] + t * (float)c[4];
    float series = (1 + t * (float)c[0]) + t2 * (((float)c[1] + t * (float)c[2]) + t2 * high);
    return x < least ? 0 : series * td_float_from_bits(td_float_bits(rounded) << 23);
}

static const double UNIT_float64 = 1;
TD_INLINE double power_float64(double x) {
    return td_exp(x);
}

/* The passes before and after the powers only move data. So the next group is fetched while these are computed. */
TD_INLINE void fetch_ahead(const void *in, const void *out) {
    // NOLINTBEGIN(performance-no-int-to-ptr): they may lie past the tensors' ends
    __builtin_prefetch((const void *)((uintptr_t)in + GROUP_BYTES * 3 / 2));
    __builtin_prefetch((const void *)((uintptr_t)out + 1024));
    // NOLINTEND(performance-no-int-to-ptr)
}

/* For x that is not negative. The second term puts back what rounding takes from 1 + x. */
TD_INLINE double log_of_one_plus(double x) {
    double sum = 1 + x;
    return td_log(sum) + (x - (sum - 1)) / sum;
}

/* Left rolled, a loop over the lanes becomes whole vectors. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_LANES(j) _Pragma("GCC unroll 1") for (int j = 0; j < LANES; j++)
#define FOR_HALVES(half, j)                                                                                            \
    _Pragma("GCC unroll 4") for (int half = LANES / 2; half > 0; half /= 2)                                            \
        _Pragma("GCC unroll 1") for (int j = 0; j < half; j++)
// NOLINTEND(bugprone-macro-parentheses)
#define LANES ((int)(64 / sizeof(real)))

#define real float
#define NAMED(name) name##_float32
#include "core/ops/reduce/softmax_loops.h"
#undef real
#undef NAMED

#define real double
#define NAMED(name) name##_float64
#include "core/ops/reduce/softmax_loops.h"
#undef real
#undef NAMED

typedef struct {
    void (*columns)(void *rows, size_t length, size_t count, size_t width, bool gives_log);
    td_status (*lines)(td_call *call, void *out, const void *in, const line_group *group, bool gives_log);
    void (*copy)(void *to, size_t to_stride, const void *from, size_t from_stride, size_t count);
    const void *mask; /* minus infinity */
} loops;

#define DEFINE_LOOPS(table, isa, name)                                                                                 \
    TD_TARGET(isa)                                                                                                     \
    static void table##_columns(void *rows, size_t length, size_t count, size_t width, bool gives_log) {               \
        columns_of_either_##name(rows, length, count, width, gives_log);                                               \
    }                                                                                                                  \
    TD_TARGET(isa)                                                                                                     \
    static td_status table##_lines(td_call *call, void *out, const void *in, const line_group *group,                  \
                                   bool gives_log) {                                                                   \
        return lines_of_either_##name(call, out, in, group, gives_log);                                                \
    }                                                                                                                  \
    static const loops table = {table##_columns, table##_lines, copy_##name, &(const td_stored_##name){-INFINITY}};

TD_FOR_EACH_ISA(DEFINE_LOOPS, float32_loops, float32)
TD_FOR_EACH_ISA(DEFINE_LOOPS, float64_loops, float64)
static const loops *const all_loops[TD_DTYPE_COUNT][TD_ISA_COUNT] = {
    [TD_FLOAT32] = TD_BY_ISA(&float32_loops), [TD_FLOAT64] = TD_BY_ISA(&float64_loops)};

typedef struct {
    td_call *call;
    const loops *loops;
    const char *in;
    char *out;
    size_t size;   /* of an element */
    size_t stride; /* between a line's elements */
    bool gives_log;
    line_group short_lines, long_lines; /* that wait for their group to fill */
    char *scratch;                      /* for a long line whose elements lie apart, and its results */
} softmax;

typedef union {
    _Alignas(64) float float32[4096];
    double float64[2048];
} side_by_side;

static td_status end_group(const softmax *s, line_group *group) {
    uint64_t work = group->count * LINE_COST + group->elements * TD_SOFTMAX_COST;
    group->count = group->elements = 0;
    return td_call_progress(s->call, work);
}

/* Minus infinity pads the shorter lines, which adds zeros to their sums. */
static td_status run_short_lines(softmax *s) {
    side_by_side rows;
    const line *lines = s->short_lines.lines;
    size_t count = s->short_lines.count, size = s->size, longest = 0;
    for (size_t i = 0; i < count; i++) longest = td_max_size(longest, lines[i].length);
    td_fill(&rows, s->loops->mask, size, longest * GROUP);
    for (size_t i = 0; i < count; i++)
        s->loops->copy((char *)&rows + i * size, GROUP, s->in + lines[i].first * size, s->stride, lines[i].length);
    s->loops->columns(&rows, longest, count, GROUP, s->gives_log);
    for (size_t i = 0; i < count; i++)
        s->loops->copy(s->out + lines[i].first * size, s->stride, (char *)&rows + i * size, GROUP, lines[i].length);
    return end_group(s, &s->short_lines);
}

static td_status run_long_lines(softmax *s) {
    TD_TRY(s->loops->lines(s->call, s->out, s->in, &s->long_lines, s->gives_log));
    return end_group(s, &s->long_lines);
}

static td_status copy_paced(const softmax *s, char *to, size_t to_stride, const char *from, size_t from_stride,
                            size_t count) {
    TD_FOR_TILES(tile, count, s->call) {
        s->loops->copy(to + tile.first * to_stride * s->size, to_stride, from + tile.first * from_stride * s->size,
                       from_stride, tile.end - tile.first);
    }
    return TD_OK;
}

static td_status run_strided_line(const softmax *s, line at) {
    line_group alone = {{{0, at.length}}, 1, at.length};
    char *results = s->scratch + at.length * s->size;
    TD_TRY(copy_paced(s, s->scratch, 1, s->in + at.first * s->size, s->stride, at.length));
    TD_TRY(s->loops->lines(s->call, results, s->scratch, &alone, s->gives_log));
    TD_TRY(copy_paced(s, s->out + at.first * s->size, s->stride, results, 1, at.length));
    return end_group(s, &alone);
}

static td_status add_line(softmax *s, line at) {
    bool is_short = at.length <= LONGEST_SHORT;
    if (!is_short && s->stride > 1) return run_strided_line(s, at);
    line_group *group = is_short ? &s->short_lines : &s->long_lines;
    group->lines[group->count++] = at;
    group->elements += at.length;
    if (group->count < GROUP && group->elements * s->size < GROUP_BYTES) return TD_OK;
    return is_short ? run_short_lines(s) : run_long_lines(s);
}

/* Short lines of one length that follow each other are a matrix, which is transposed in blocks. *done counts them. */
static td_status run_matrix(const softmax *s, size_t count, size_t length, size_t *done) {
    side_by_side rows;
    const int swapped[] = {1, 0};
    size_t most = sizeof rows / s->size / length / GROUP * GROUP;
    for (*done = 0; count - *done >= GROUP;) {
        size_t width = td_min_size(most, (count - *done) / GROUP * GROUP), first = *done * length * s->size;
        td_transpose(&rows, s->in + first, s->size, 2, (const int64_t[]){(int64_t)width, (int64_t)length}, swapped);
        s->loops->columns(&rows, length, width, width, s->gives_log);
        td_transpose(s->out + first, &rows, s->size, 2, (const int64_t[]){(int64_t)length, (int64_t)width}, swapped);
        *done += width;
        TD_TRY(td_call_progress(s->call, width * (LINE_COST + length * TD_SOFTMAX_COST)));
    }
    return TD_OK;
}

static td_status allocate_scratch(softmax *s, const td_segments *lines) {
    size_t longest = 0;
    TD_FOR_TILES(tile, lines->count, s->call) {
        for (size_t segment = tile.first; segment < tile.end; segment++)
            longest = td_max_size(longest, td_segment_start(lines, segment + 1) - td_segment_start(lines, segment));
    }
    s->scratch = td_arena_alloc(s->call->arena, longest, 2 * s->size, s->call->err);
    return s->scratch ? TD_OK : td_failure(s->call->err);
}

static td_status run_lines(td_call *call, void *out, const td_tensor *x, const td_segments *lines, bool gives_log) {
    softmax s = {call,     all_loops[x->dtype][td_isa_selected()], x->data, out, td_dtype_size(x->dtype), lines->width,
                 gives_log};
    size_t done = 0;
    if (lines->width > 1)
        TD_TRY(allocate_scratch(&s, lines));
    else if (!lines->offsets && lines->length <= LONGEST_SHORT)
        TD_TRY(run_matrix(&s, lines->count, lines->length, &done));
    TD_FOR_TILES(tile, lines->count - done, call) {
        for (size_t segment = done + tile.first; segment < done + tile.end; segment++) {
            size_t row = td_segment_start(lines, segment), length = td_segment_start(lines, segment + 1) - row;
            for (size_t column = 0; column < lines->width && length > 0; column++)
                TD_TRY(add_line(&s, (line){row * lines->width + column, length}));
        }
    }
    TD_TRY(run_short_lines(&s));
    return run_long_lines(&s);
}

static td_status run_float16(td_call *call, const td_segments *lines, bool gives_log) {
    td_tensor wide;
    TD_TRY(td_call_convert(call, 0, TD_FLOAT32, &wide));
    td_tensor results = wide;
    TD_TRY(td_call_alloc(call, &results));
    TD_TRY(run_lines(call, results.data, &wide, lines, gives_log));
    td_loop *narrow = td_cast_loop(TD_FLOAT32, TD_FLOAT16);
    TD_FOR_TILES(tile, td_tensor_count(&wide), call) {
        const float *from = (const float *)results.data + tile.first;
        narrow((td_stored_float16 *)call->out->data + tile.first, from, from, from, tile.end - tile.first, false);
    }
    return TD_OK;
}

td_status td_call_softmax(td_call *call, const td_tensor *x, td_segments lines, bool gives_log) {
    TD_TRY(td_call_alloc_like(call, x));
    size_t count = td_tensor_count(x);
    if (count == 0) return TD_OK;
    TD_TRY(td_call_charge(call, lines.count + td_min_size(td_size_mul(lines.count, lines.width), count), LINE_COST));
    if (x->dtype == TD_FLOAT16) return run_float16(call, &lines, gives_log);
    return run_lines(call, call->out->data, x, &lines, gives_log);
}

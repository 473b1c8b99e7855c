#define TD_WITH_AVX512
#include "core/op/segments/extremes.h"

#include "core/base/sizes.h"
#include "core/kernels/isa.h"
#include "core/kernels/map.h"
#include "core/kernels/reduce.h"
#include "core/op/segments/first_extreme.h"
#include "core/tensor/move.h"

#include <math.h>

enum {
    COLUMNS = 512,    /* that are searched side by side */
    LONG_COLUMN = 64, /* from here, one column is quicker searched in two vectorised passes than in one that is not */
    STRETCH = 32,     /* elements that are compared with the extreme at once */
    SEARCH_COST = 8,  /* nanoseconds to start on some columns */
    MOST_AT_ONCE = 16 * TD_TILE, /* elements of one column that td_first_extreme takes between polls */
    TURNED_BYTES = 16 << 10,
    FEWEST_TURNED = 32,
};

/* Rows [first, end) of some columns. `best` and `positions` hold, for each, the winner among the rows before. */
typedef struct {
    const void *rows; /* row 0 */
    size_t first, end, columns, width;
    bool last; /* wins a tie */
} block;

typedef void search(int64_t *restrict positions, void *restrict best, block b);
/* Searches the whole of segments [first, end), which have one column. The first of a tie wins. */
typedef void search_short(int64_t *restrict positions, const void *restrict x, const td_extreme_search *job,
                          size_t first, size_t end);

_Static_assert(TURNED_BYTES >= sizeof(double) * FEWEST_TURNED * LONG_COLUMN, "the longest segments fit");

// NOLINTBEGIN(bugprone-macro-parentheses)
#define IS_NAN(value) (TD_IS_NAN(value) != 0)

/* As in NumPy, NaN beats every number, both ways. */
#define DEFINE_SEARCH(name, dtype, ...)                                                                                \
    TD_INLINE bool beats_##name(td_stored_##name next, td_stored_##name best, bool least, bool last) {                 \
        td_value_##name a = td_load_##name(next), b = td_load_##name(best);                                            \
        if (least) return last ? (a <= b) | IS_NAN(a) : !(a >= b) & !IS_NAN(b);                                        \
        return last ? (a >= b) | IS_NAN(a) : !(a <= b) & !IS_NAN(b);                                                   \
    }                                                                                                                  \
    /* Where the extreme of `count` elements is. */                                                                    \
    TD_INLINE size_t find_##name(const td_stored_##name *x, size_t count, td_stored_##name extreme, bool least,        \
                                 bool last) {                                                                          \
        size_t first = 0, end = count;                                                                                 \
        while (end - first > STRETCH) {                                                                                \
            const td_stored_##name *stretch = x + (last ? end - STRETCH : first);                                      \
            int found = 0;                                                                                             \
            for (size_t i = 0; i < STRETCH; i++) found |= beats_##name(stretch[i], extreme, least, true);              \
            if (found) break;                                                                                          \
            if (last)                                                                                                  \
                end -= STRETCH;                                                                                        \
            else                                                                                                       \
                first += STRETCH;                                                                                      \
        }                                                                                                              \
        size_t at = last ? end - 1 : first;                                                                            \
        while (!beats_##name(x[at], extreme, least, true)) at = last ? at - 1 : at + 1;                                \
        return at;                                                                                                     \
    }                                                                                                                  \
    TD_INLINE void search_column_##name(int64_t *position, td_stored_##name *best, block b, bool least) {              \
        const td_stored_##name *x = (const td_stored_##name *)b.rows + b.first;                                        \
        size_t count = b.end - b.first, at = b.last ? SIZE_MAX : td_first_extreme(x, dtype, count, least);             \
        td_stored_##name extreme;                                                                                      \
        if (at != SIZE_MAX)                                                                                            \
            extreme = x[at];                                                                                           \
        else                                                                                                           \
            td_reduce(&extreme, x,                                                                                     \
                      &(td_reduction){least ? TD_REDUCE_MIN : TD_REDUCE_MAX, dtype, 1, .length = count, .width = 1});  \
        if (!beats_##name(extreme, *best, least, b.last)) return;                                                      \
        *best = extreme;                                                                                               \
        *position = (int64_t)(b.first + (at != SIZE_MAX ? at : find_##name(x, count, extreme, least, b.last)));        \
    }                                                                                                                  \
    TD_INLINE void search_rows_##name(int64_t *restrict positions, td_stored_##name *restrict best, block b,           \
                                      size_t columns, bool least, bool last) {                                         \
        for (size_t i = b.first; i < b.end; i++) {                                                                     \
            const td_stored_##name *row = (const td_stored_##name *)b.rows + i * b.width;                              \
            for (size_t j = 0; j < columns; j++) {                                                                     \
                bool wins = beats_##name(row[j], best[j], least, last);                                                \
                best[j] = wins ? row[j] : best[j];                                                                     \
                positions[j] ^= (positions[j] ^ (int64_t)i) & -(int64_t)wins; /* a branch would be mispredicted */     \
            }                                                                                                          \
        }                                                                                                              \
    }                                                                                                                  \
    /* Only the extreme waits for the element before. A NaN spoils it, but then the first NaN wins. */                 \
    TD_INLINE int64_t search_few_##name(const td_stored_##name *x, size_t length, bool least) {                        \
        td_value_##name best = td_load_##name(x[0]);                                                                   \
        int64_t position = 0;                                                                                          \
        int any_nan = IS_NAN(best);                                                                                    \
        for (size_t i = 1; i < length; i++) {                                                                          \
            td_value_##name next = td_load_##name(x[i]), better = (least ? best < next : best > next) ? best : next;   \
            position ^= (position ^ (int64_t)i) & -(int64_t)(least ? next < best : next > best);                       \
            best = better;                                                                                             \
            any_nan |= IS_NAN(next);                                                                                   \
        }                                                                                                              \
        if (!any_nan) return position;                                                                                 \
        for (position = 0; !IS_NAN(td_load_##name(x[position]));) position++;                                          \
        return position;                                                                                               \
    }                                                                                                                  \
    static void short_##name(int64_t *restrict positions, const void *restrict x, const td_extreme_search *job,        \
                             size_t first, size_t end) {                                                               \
        for (size_t segment = first; segment < end; segment++) {                                                       \
            size_t start = td_segment_start(&job->segments, segment),                                                  \
                   length = td_segment_start(&job->segments, segment + 1) - start;                                     \
            const td_stored_##name *items = (const td_stored_##name *)x + start;                                       \
            if (length == 0)                                                                                           \
                positions[segment] = job->empty;                                                                       \
            else                                                                                                       \
                positions[segment] =                                                                                   \
                    job->least ? search_few_##name(items, length, true) : search_few_##name(items, length, false);     \
        }                                                                                                              \
    }                                                                                                                  \
    TD_FOR_EACH_ISA(DEFINE_SEARCH_FOR_ISA, greatest_##name, name, false)                                               \
    TD_FOR_EACH_ISA(DEFINE_SEARCH_FOR_ISA, least_##name, name, true)

#define DEFINE_SEARCH_FOR_ISA(function, isa, name, least)                                                              \
    TD_TARGET(isa) static void function(int64_t *restrict positions, void *restrict best, block b) {                   \
        if (b.width == 1 && b.end - b.first >= LONG_COLUMN)                                                            \
            search_column_##name(positions, best, b, least);                                                           \
        else if (b.columns == 1)                                                                                       \
            search_rows_##name(positions, best, b, 1, least, b.last);                                                  \
        else if (b.last)                                                                                               \
            search_rows_##name(positions, best, b, b.columns, least, true);                                            \
        else                                                                                                           \
            search_rows_##name(positions, best, b, b.columns, least, false);                                           \
    }
// NOLINTEND(bugprone-macro-parentheses)

TD_FOR_NUMBERS(DEFINE_SEARCH, )
static search_short *const short_searches[TD_DTYPE_COUNT] = {TD_FOR_NUMBERS(TD_BY_DTYPE, short)};
static search *const for_greatest[TD_DTYPE_COUNT][TD_ISA_COUNT] = {TD_FOR_NUMBERS(TD_BY_DTYPE_AND_ISA, greatest)};
static search *const for_least[TD_DTYPE_COUNT][TD_ISA_COUNT] = {TD_FOR_NUMBERS(TD_BY_DTYPE_AND_ISA, least)};

/* Searches all `length` rows of the columns of `b`, some rows at a time. */
static td_status search_columns(td_call *call, search *search_block, int64_t *positions, void *best, block b,
                                size_t length) {
    size_t tile_rows = b.columns == 1 ? TD_TILE : 4 * TD_TILE / COLUMNS;
    for (b.first = 1; b.first < length; b.first = b.end) {
        b.end = td_min_size(b.first + tile_rows, length);
        search_block(positions, best, b);
        TD_TRY(td_call_progress(call, (b.end - b.first) * b.columns));
    }
    return td_call_progress(call, SEARCH_COST + b.columns);
}

/* Many short segments of one length are turned into columns, some at a time, and searched side by side. */
static td_status search_turned(td_call *call, search *search_block, int64_t *positions, const td_tensor *x,
                               const td_extreme_search *job) {
    _Alignas(64) char turned[TURNED_BYTES], best[COLUMNS * sizeof(double)];
    size_t length = job->segments.length, size = td_dtype_size(x->dtype);
    size_t most = td_min_size(COLUMNS, TURNED_BYTES / (length * size)) / FEWEST_TURNED * FEWEST_TURNED;
    for (size_t first = 0; first < job->segments.count; first += most) {
        size_t count = td_min_size(most, job->segments.count - first);
        const int64_t shape[] = {(int64_t)count, (int64_t)length};
        TD_TRY(td_move_transposed(turned, (const char *)x->data + first * length * size, size, 2, shape,
                                  (const int[]){1, 0}, call->arena, call->err));
        memcpy(best, turned, count * size);
        memset(positions + first, 0, count * sizeof *positions);
        block b = {.rows = turned, .columns = count, .width = count, .last = job->last};
        TD_TRY(search_columns(call, search_block, positions + first, best, b, length));
    }
    return TD_OK;
}

/* SSE2 cannot search columns of 64 bits with vectors. */
static bool suits_turning(const td_segments *segments, size_t size) {
    if (size == sizeof(double) && td_isa_selected() == TD_ISA_PORTABLE) return false;
    return segments->width == 1 && !segments->offsets && segments->count >= FEWEST_TURNED && segments->length > 0 &&
           segments->length <= LONG_COLUMN;
}

td_status td_find_extremes(td_call *call, int64_t *positions, const td_tensor *x, td_extreme_search job) {
    size_t width = job.segments.width, size = td_dtype_size(x->dtype);
    if (width == 0) return TD_OK;
    TD_TRY(td_call_charge(call, job.segments.count, SEARCH_COST));
    void *best = td_arena_alloc(call->arena, td_min_size(COLUMNS, width), size, call->err);
    if (!best) return td_failure(call->err);
    search *search_block = (job.least ? for_least : for_greatest)[x->dtype][td_isa_selected()];
    if (suits_turning(&job.segments, size)) return search_turned(call, search_block, positions, x, &job);
    for (size_t segment = 0, end; segment < job.segments.count; segment = end) {
        size_t first = td_segment_start(&job.segments, segment);
        end = job.last ? segment : td_short_segments_end(&job.segments, segment, LONG_COLUMN);
        if (end > segment) {
            short_searches[x->dtype](positions, x->data, &job, segment, end);
            TD_TRY(
                td_call_progress(call, (end - segment) * SEARCH_COST + td_segment_start(&job.segments, end) - first));
            continue;
        }
        size_t length = td_segment_start(&job.segments, ++end) - first;
        if (width == 1 && !job.last && length <= MOST_AT_ONCE) {
            size_t at = td_first_extreme((const char *)x->data + first * size, x->dtype, length, job.least);
            positions[segment] = (int64_t)at;
            TD_TRY(td_call_progress(call, SEARCH_COST + length / 4));
            if (at != SIZE_MAX) continue;
        }
        for (size_t column = 0; column < width; column += COLUMNS) {
            block b = {.rows = (const char *)x->data + (first * width + column) * size,
                       .columns = td_min_size(COLUMNS, width - column),
                       .width = width,
                       .last = job.last};
            int64_t *found = positions + segment * width + column;
            if (length > 0) memcpy(best, b.rows, b.columns * size);
            for (size_t j = 0; j < b.columns; j++) found[j] = length > 0 ? 0 : job.empty;
            TD_TRY(search_columns(call, search_block, found, best, b, length));
        }
    }
    return TD_OK;
}

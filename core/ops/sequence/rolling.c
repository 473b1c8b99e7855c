/* Nothing is ever subtracted, so an item that has left the window leaves no trace. A window is a tail and a head, which
 * meet at `middle`. The head grows by each new item. The result of every tail is worked out in one pass backwards,
 * when the window's start reaches the middle and the head becomes the tails. So each item is folded twice.
 *
 * The last item of the tails is in every window that uses them. A deviation is measured from it, which keeps the digits
 * of values that share an offset. Sums carry what rounding took from them. */
#include "core/ops/sequence/rolling.h"

#include "core/ops/sequence/doubles.h"

/* The first item in the window of item i, given that of the item before. */
TD_INLINE size_t window_start(const td_rolling *r, size_t start, size_t i) {
    if (!r->times) return start + (i - start >= r->window);
    while ((uint64_t)r->times[i] - (uint64_t)r->times[start] >= r->window) start++;
    return start;
}

/* Moves `start` on to the window of item i. Gives the finite items that enter the window, less those that leave it. */
TD_INLINE int64_t slide(const td_rolling *r, size_t *start, size_t i, bool timed) {
    int64_t change = isfinite(r->items[i]) != 0;
    if (timed)
        for (size_t next = window_start(r, *start, i); *start < next; ++*start)
            change -= isfinite(r->items[*start]) != 0;
    else if (i >= r->window)
        change -= isfinite(r->items[(*start)++]) != 0;
    return change;
}

static td_status roll_count(td_call *call, td_rolling r) {
    size_t start = 0;
    int64_t count = 0;
    TD_FOR_TILES(tile, r.length, call) {
        for (size_t i = tile.first; i < tile.end; i++) {
            count += !isnan(r.items[i]);
            for (size_t next = window_start(&r, start, i); start < next; start++) count -= !isnan(r.items[start]);
            r.results[i] = (int64_t)(i + 1 - start) >= r.min_periods ? (double)count : NAN;
        }
    }
    return TD_OK;
}

TD_INLINE double extreme_of(double so_far, double next, td_roller roller) {
    return (roller == TD_ROLL_MIN ? next < so_far : next > so_far) ? next : so_far;
}

TD_INLINE td_status roll_extremes(td_call *call, td_rolling r, td_roller roller, bool timed) {
    const double none = roller == TD_ROLL_MIN ? INFINITY : -INFINITY;
    double *tails = r.tails, head = none;
    size_t start = 0, middle = 0;
    int64_t count = 0, fewest = r.min_periods > 1 ? r.min_periods : 1;
    TD_FOR_TILES(tile, r.length, call) {
        for (size_t i = tile.first; i < tile.end; i++) {
            head = extreme_of(head, isfinite(r.items[i]) ? r.items[i] : none, roller);
            count += slide(&r, &start, i, timed);
            if (start >= middle) {
                middle = i + 1;
                double tail = head = none;
                TD_FOR_TILES(back, middle - start, call) {
                    for (size_t j = back.first; j < back.end; j++)
                        tails[j] = tail = extreme_of(tail, isfinite(r.items[i - j]) ? r.items[i - j] : none, roller);
                }
            }
            double extreme = extreme_of(head, tails[middle - 1 - start], roller);
            r.results[i] = count < fewest ? NAN : extreme;
        }
    }
    return TD_OK;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_ROLL(function, Real, root)                                                                              \
    /* A sum and what it lost. As a tail of `std`: the sum of deviations, and that of their squares. */                \
    typedef struct {                                                                                                   \
        Real value, rest;                                                                                              \
    } function##_pair;                                                                                                 \
    typedef struct {                                                                                                   \
        function##_pair items, squares;                                                                                \
    } function##_fold;                                                                                                 \
    _Static_assert(sizeof(function##_pair) <= TD_ROLL_TAIL_BYTES, "a tail fits its scratch");                          \
    TD_INLINE function##_pair function##_add(function##_pair sum, Real next) {                                         \
        Real total = sum.value + next, taken = total - sum.value;                                                      \
        return (function##_pair){total, sum.rest + ((sum.value - (total - taken)) + (next - taken))};                  \
    }                                                                                                                  \
    TD_INLINE void function##_take(function##_fold *fold, Real next, Real anchor, td_roller roller) {                  \
        fold->items = function##_add(fold->items, roller == TD_ROLL_STD ? next - anchor : next);                       \
        if (roller == TD_ROLL_STD) fold->squares = function##_add(fold->squares, (next - anchor) * (next - anchor));   \
    }                                                                                                                  \
    TD_INLINE function##_pair function##_tail(function##_fold fold, td_roller roller) {                                \
        if (roller != TD_ROLL_STD) return fold.items;                                                                  \
        return (function##_pair){fold.items.value + fold.items.rest, fold.squares.value + fold.squares.rest};          \
    }                                                                                                                  \
    TD_INLINE Real function##_join(function##_pair tail, function##_fold head, int64_t count, td_roller roller) {      \
        if (roller == TD_ROLL_STD) {                                                                                   \
            function##_pair other = function##_tail(head, roller);                                                     \
            Real n = (Real)count, sum = tail.value + other.value, spread = n * (tail.rest + other.rest) - sum * sum;   \
            return root((spread > 0 ? spread : 0) / (n * (n - 1)));                                                    \
        }                                                                                                              \
        function##_take(&head, tail.value, 0, roller);                                                                 \
        Real sum = head.items.value + (head.items.rest + tail.rest);                                                   \
        return roller == TD_ROLL_MEAN ? sum / (Real)count : sum;                                                       \
    }                                                                                                                  \
    TD_INLINE td_status function(td_call *call, td_rolling r, td_roller roller, bool timed) {                          \
        function##_pair *tails = r.tails; /* of the items from middle - 1 backwards */                                 \
        function##_fold head = {0};                                                                                    \
        Real anchor = 0;                                                                                               \
        size_t start = 0, middle = 0;                                                                                  \
        int64_t count = 0, fewest = roller == TD_ROLL_STD ? 2 : 1;                                                     \
        if (r.min_periods > fewest) fewest = r.min_periods;                                                            \
        const double too_few = roller == TD_ROLL_SUM && r.min_periods == 0 ? 0 : NAN;                                  \
        TD_FOR_TILES(tile, r.length, call) {                                                                           \
            for (size_t i = tile.first; i < tile.end; i++) {                                                           \
                if (isfinite(r.items[i])) function##_take(&head, r.items[i], anchor, roller);                          \
                count += slide(&r, &start, i, timed);                                                                  \
                if (start >= middle && count > 0) {                                                                    \
                    for (middle = i + 1; !isfinite(r.items[middle - 1]);) middle--;                                    \
                    anchor = r.items[middle - 1];                                                                      \
                    function##_fold tail = head = (function##_fold){0};                                                \
                    TD_FOR_TILES(back, middle - start, call) {                                                         \
                        for (size_t j = back.first; j < back.end; j++) {                                               \
                            double item = r.items[middle - 1 - j];                                                     \
                            if (isfinite(item)) function##_take(&tail, item, anchor, roller);                          \
                            tails[j] = function##_tail(tail, roller);                                                  \
                        }                                                                                              \
                    }                                                                                                  \
                }                                                                                                      \
                r.results[i] = count < fewest                                                                          \
                                   ? too_few                                                                           \
                                   : (double)function##_join(tails[middle - 1 - start], head, count, roller);          \
            }                                                                                                          \
        }                                                                                                              \
        return TD_OK;                                                                                                  \
    }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_ROLL(roll, double, sqrt)
DEFINE_ROLL(roll_vast, long double, sqrtl)

/* A window of items gets a loop of its own, with no test for times in it. */
TD_INLINE td_status roll_as(td_call *call, td_rolling r, td_roller roller) {
    if (roller == TD_ROLL_MIN || roller == TD_ROLL_MAX)
        return r.times ? roll_extremes(call, r, roller, true) : roll_extremes(call, r, roller, false);
    return r.times ? roll(call, r, roller, true) : roll(call, r, roller, false);
}

td_status td_roll(td_call *call, const td_rolling *rolling) {
    td_roller roller = rolling->roller;
    if (roller == TD_ROLL_COUNT) return roll_count(call, *rolling);
    if (roller == TD_ROLL_MIN) return roll_as(call, *rolling, TD_ROLL_MIN);
    if (roller == TD_ROLL_MAX) return roll_as(call, *rolling, TD_ROLL_MAX);
    bool is_vast;
    TD_TRY(td_find_vast_items(call, rolling->items, rolling->length, &is_vast));
    if (is_vast) return roll_vast(call, *rolling, roller, rolling->times);
    if (roller == TD_ROLL_SUM) return roll_as(call, *rolling, TD_ROLL_SUM);
    return roller == TD_ROLL_MEAN ? roll_as(call, *rolling, TD_ROLL_MEAN) : roll_as(call, *rolling, TD_ROLL_STD);
}

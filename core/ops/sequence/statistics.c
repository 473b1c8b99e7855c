#include "core/ops/sequence/statistics.h"

#include "core/base/double_bits.h"
#include "core/base/sizes.h"
#include "core/ops/sequence/doubles.h"

enum { LANES = 4 };        /* sums that advance together */
enum { LANED = 32 };       /* items, from which those repay a loop of their own */
enum { FEW = 16 };         /* items that a fixed network sorts sooner than any partition would */
enum { LUCKY_PASSES = 8 }; /* over all the items, which pivots taken from among them may use */

enum { MANY = 2048, MOST_SAMPLES = 1024 }; /* from so many items, a sample first narrows the search */
enum { MOST_CANCELLED = 256 };

/* Sums the distances from the first item, and their squares, so that an offset which all share costs no digits. If
 * that item is far from the mean, most of the squares cancel, and a second pass measures from the mean instead. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_SQUARED_DEVIATIONS(function, Real)                                                                      \
    TD_INLINE td_status function##_from(td_call *call, const double *x, size_t count, Real centre, Real totals[2]) {   \
        totals[0] = totals[1] = 0;                                                                                     \
        TD_FOR_TILES(tile, count, call) {                                                                              \
            Real sums[LANES] = {0}, squares[LANES] = {0};                                                              \
            size_t i = tile.first;                                                                                     \
            for (; count >= LANED && i + LANES <= tile.end; i += LANES)                                                \
                for (size_t j = 0; j < LANES; j++) {                                                                   \
                    sums[j] += x[i + j] - centre;                                                                      \
                    squares[j] += (x[i + j] - centre) * (x[i + j] - centre);                                           \
                }                                                                                                      \
            Real sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);                                                      \
            Real square = (squares[0] + squares[2]) + (squares[1] + squares[3]);                                       \
            for (; i < tile.end; i++) {                                                                                \
                sum += x[i] - centre;                                                                                  \
                square += (x[i] - centre) * (x[i] - centre);                                                           \
            }                                                                                                          \
            totals[0] += sum;                                                                                          \
            totals[1] += square;                                                                                       \
        }                                                                                                              \
        return TD_OK;                                                                                                  \
    }                                                                                                                  \
    TD_INLINE td_status function(td_call *call, const double *x, size_t count, Real *result) {                         \
        Real totals[2], share = 1 / (Real)(int64_t)count;                                                              \
        TD_TRY(function##_from(call, x, count, x[0], totals));                                                         \
        Real total = totals[1] - totals[0] * share * totals[0];                                                        \
        if (total * MOST_CANCELLED < totals[1]) {                                                                      \
            TD_TRY(function##_from(call, x, count, x[0] + totals[0] * share, totals));                                 \
            total = totals[1] - totals[0] * share * totals[0];                                                         \
        }                                                                                                              \
        *result = total < 0 ? 0 : total;                                                                               \
        return TD_OK;                                                                                                  \
    }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_SQUARED_DEVIATIONS(squared_deviations, double)
DEFINE_SQUARED_DEVIATIONS(vast_squared_deviations, long double)

td_status td_variance(td_call *call, const double *items, size_t count, int64_t ddof, bool rooted, double *result) {
    *result = NAN;
    if ((int64_t)count <= ddof) return TD_OK;
    double total, freedom = (double)((int64_t)count - ddof);
    TD_TRY(squared_deviations(call, items, count, &total));
    bool is_vast = false;
    if (!(total > 1e-280 && total < INFINITY)) TD_TRY(td_find_vast_items(call, items, count, &is_vast));
    if (is_vast) {
        long double vast;
        TD_TRY(vast_squared_deviations(call, items, count, &vast));
        *result = (double)(rooted ? sqrtl(vast / freedom) : vast / freedom);
    } else {
        *result = rooted ? sqrt(total / freedom) : total / freedom;
    }
    return TD_OK;
}

typedef struct {
    double low, high;
} pair;

TD_INLINE double lesser(double a, double b) {
    return a < b ? a : b;
}

TD_INLINE double greater(double a, double b) {
    return a > b ? a : b;
}

/* Batcher's odd-even merge sort, which unrolls to minima and maxima of registers. `size` is a power of 2.
 * A NaN among the items gives NaN. */
TD_INLINE pair pick_by_network(const double *x, size_t count, size_t low, size_t high, const int size) {
    double held[FEW], sorted[FEW];
    bool has_nan = false;
#pragma GCC unroll 16
    for (int i = 0; i < size; i++) {
        static const double beyond = INFINITY;
        held[i] = *((size_t)i < count ? &x[i] : &beyond);
        if (i % 2) has_nan |= isunordered(held[i - 1], held[i]);
    }
    if (has_nan) return (pair){NAN, NAN};
#pragma GCC unroll 4
    for (int level = 0; level < 4; level++)
#pragma GCC unroll 4
        for (int stage = 0; stage < 4; stage++)
#pragma GCC unroll 16
            for (int i = 0; i < FEW; i++) {
                int run = 1 << level, gap = run >> stage, other = i + gap;
                if (gap == 0 || run >= size || other >= size || i / (2 * run) != other / (2 * run)) continue;
                if (((i & gap) != 0) != (stage > 0)) continue;
                double least = lesser(held[i], held[other]);
                held[other] = greater(held[i], held[other]);
                held[i] = least;
            }
#pragma GCC unroll 16
    for (int i = 0; i < size; i++) sorted[i] = held[i];
    return (pair){sorted[low], sorted[high]};
}

static td_status find_range(td_call *call, const double *x, size_t count, pair *range) {
    pair found = {x[0], x[0]};
    TD_FOR_TILES(tile, count, call) {
        for (size_t i = tile.first; i < tile.end; i++)
            found = (pair){lesser(found.low, x[i]), greater(found.high, x[i])};
    }
    *range = found;
    return TD_OK;
}

/* Half of the doubles in the range lie on each side of it, so no range outlasts 64 such pivots. */
static double midpoint(pair range) {
    if (range.low < 0 && range.high > 0) return 0;
    uint64_t bits = (td_double_bits(fabs(range.low)) + td_double_bits(fabs(range.high))) / 2;
    return range.low < 0 ? -td_double_from_bits(bits) : td_double_from_bits(bits);
}

static double median_of_three(const double *x, size_t gap) {
    return greater(lesser(x[0], x[gap]), lesser(greater(x[0], x[gap]), x[2 * gap]));
}

static double likely_median(const double *x, size_t count) {
    if (count < 128) return median_of_three(x + count / 6, count / 3);
    size_t gap = count / 9;
    double medians[3];
    for (size_t i = 0; i < 3; i++) medians[i] = median_of_three(x + gap / 2 + 3 * i * gap, gap);
    return median_of_three(medians, 1);
}

/* Copies the items below the pivot to the start of `dst`, and those above it to the end, with no branch on either. */
static td_status partition(td_call *call, double *restrict dst, const double *restrict x, size_t count, double pivot,
                           size_t *below_end, size_t *above_start) {
    size_t below = 0, above = count;
    TD_FOR_TILES(tile, count, call) {
        for (size_t i = tile.first; i < tile.end; i++) {
            dst[below] = dst[above - 1] = x[i];
            below += x[i] < pivot;
            above -= x[i] > pivot;
        }
    }
    *below_end = below;
    *above_start = above;
    return TD_OK;
}

/* The items that a sort would put at `low` and at `high`, which is the same place or the next. */
static td_status pick(td_call *call, const double *x, size_t count, size_t low, size_t high, double *scratch,
                      pair *picked) {
    double *rooms[2] = {scratch, scratch + count};
    size_t passed = 0, lucky = LUCKY_PASSES * count;
    for (size_t turn = 0; count > FEW; turn++) {
        double *parts = rooms[turn % 2], pivot = likely_median(x, count);
        pair range;
        if (passed > lucky) {
            TD_TRY(td_call_charge(call, count, TD_QUANTILE_NS / 2));
            TD_TRY(find_range(call, x, count, &range));
            pivot = midpoint(range);
        }
        passed += count;
        size_t below, above;
        TD_TRY(partition(call, parts, x, count, pivot, &below, &above));
        if (high < below) {
            x = parts;
            count = below;
        } else if (low >= above) {
            x = parts + above;
            count -= above;
            low -= above;
            high -= above;
        } else {
            *picked = (pair){pivot, pivot};
            if (low < below) {
                TD_TRY(find_range(call, parts, below, &range));
                picked->low = range.high;
            }
            if (high >= above) {
                TD_TRY(find_range(call, parts + above, count - above, &range));
                picked->high = range.low;
            }
            return TD_OK;
        }
    }
    *picked =
        count > FEW / 2 ? pick_by_network(x, count, low, high, FEW) : pick_by_network(x, count, low, high, FEW / 2);
    return TD_OK;
}

/* The same as `pick`. Two of a sample very likely enclose the wanted items, and one pass drops all that lie outside. */
static td_status pick_among_many(td_call *call, const double *x, size_t count, size_t low, size_t high, double *scratch,
                                 pair *picked) {
    size_t samples = td_min_size(count / 16, MOST_SAMPLES), gap = count / samples;
    for (size_t i = 0; i < samples; i++) scratch[i] = x[i * gap];
    size_t near = low * samples / count, margin = (size_t)(1.5 * sqrt((double)samples));
    pair floor = {-INFINITY, 0}, ceiling = {INFINITY, 0};
    if (near >= margin) TD_TRY(pick(call, scratch, samples, near - margin, near - margin, scratch + samples, &floor));
    if (near + margin < samples)
        TD_TRY(pick(call, scratch, samples, near + margin, near + margin, scratch + samples, &ceiling));

    const double least = floor.low, most = ceiling.low;
    size_t below = 0, not_above = 0;
    TD_FOR_TILES(tile, count, call) {
        for (size_t i = tile.first; i < tile.end; i++) {
            double item = x[i];
            scratch[not_above - below] = item;
            below += item < least;
            not_above += item <= most;
        }
    }
    size_t kept = not_above - below;
    if (low < below || high >= not_above || kept > count / 2) return pick(call, x, count, low, high, scratch, picked);
    return pick(call, scratch, kept, low - below, high - below, scratch + kept, picked);
}

/* From the nearer end, as NumPy does; but the distance between the two may not be finite. */
static double interpolate(pair ends, double fraction) {
    if (ends.low == ends.high) return ends.low;
    double distance = ends.high - ends.low;
    if (fraction == 0.5 || !isfinite(distance)) return ends.low * (1 - fraction) + ends.high * fraction;
    return fraction < 0.5 ? ends.low + distance * fraction : ends.high - distance * (1 - fraction);
}

td_status td_quantile(td_call *call, const double *items, size_t count, double q, double *scratch, double *result) {
    bool has_nan = false;
    if (count > FEW) TD_TRY(td_find_nan(call, items, count, &has_nan));
    *result = NAN;
    if (has_nan) return TD_OK;
    double position = q * (double)(int64_t)(count - 1);
    int64_t low = (int64_t)position;
    double fraction = position - (double)low;
    pair ends = {0};
    TD_TRY((count < MANY ? pick : pick_among_many)(call, items, count, (size_t)low, (size_t)low + (fraction > 0),
                                                   scratch, &ends));
    *result = interpolate(ends, fraction);
    return TD_OK;
}

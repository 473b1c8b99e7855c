#include "core/op/segments/first_extreme.h"

#include "core/base/sizes.h"
#include "core/kernels/isa.h"

#include <math.h>
#include <string.h>

enum { VECTORS = 4 }; /* in a block */

typedef size_t search(const void *data, size_t count);

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CHOOSE(mask, yes, no) (__typeof__(no))(((indices)(mask) & (indices)(yes)) | (~(indices)(mask) & (indices)(no)))

/* Each lane keeps its best, and the start of the first block that had it; then only one block is searched. The last
 * block may overlap the one before. A NaN shows in the sum, as do infinities of both signs. */
#define DEFINE_SEARCH(function, isa, Number, Index, is_float, beats)                                                   \
    TD_TARGET(isa) static size_t function(const void *data, size_t count) {                                            \
        typedef Number numbers __attribute__((vector_size(TD_VECTOR_BYTES(isa))));                                     \
        typedef Index indices __attribute__((vector_size(TD_VECTOR_BYTES(isa))));                                      \
        enum { LANES = sizeof(numbers) / sizeof(Number), BLOCK = VECTORS * LANES };                                    \
        if (count < BLOCK) return SIZE_MAX;                                                                            \
        const Number *x = data;                                                                                        \
        numbers best, sums = {0};                                                                                      \
        indices starts = {0};                                                                                          \
        memcpy(&best, x, sizeof best);                                                                                 \
        for (size_t next = 0; next < count; next += BLOCK) {                                                           \
            size_t start = td_min_size(next, count - BLOCK);                                                           \
            numbers top;                                                                                               \
            Number tops[LANES], totals[LANES];                                                                         \
            _Pragma("GCC unroll 1") for (size_t j = 0; j < LANES; j++) {                                               \
                const Number *lane = x + start + j;                                                                    \
                Number a = lane[0], b = lane[LANES], c = lane[(size_t)2 * LANES], d = lane[(size_t)3 * LANES];         \
                totals[j] = is_float ? (a + b) + (c + d) : 0;                                                          \
                a = a beats b ? a : b;                                                                                 \
                c = c beats d ? c : d;                                                                                 \
                tops[j] = a beats c ? a : c;                                                                           \
            }                                                                                                          \
            memcpy(&top, totals, sizeof top);                                                                          \
            sums += top;                                                                                               \
            memcpy(&top, tops, sizeof top);                                                                            \
            starts = CHOOSE(top beats best, (indices){0} + (Index)start, starts);                                      \
            best = CHOOSE(top beats best, top, best);                                                                  \
        }                                                                                                              \
        Number bests[LANES], sum = 0;                                                                                  \
        memcpy(bests, &best, sizeof bests);                                                                            \
        _Pragma("GCC unroll 4") for (size_t half = LANES / 2; half > 0; half /= 2) for (size_t j = 0; j < half; j++)   \
            bests[j] = bests[j] beats bests[j + half] ? bests[j] : bests[j + half];                                    \
        for (size_t j = 0; j < LANES; j++) sum += sums[j];                                                             \
        Number extreme = bests[0];                                                                                     \
        if (is_float && isnan((double)sum)) return SIZE_MAX;                                                           \
        starts = CHOOSE(best == extreme, starts, (indices){0} + INT32_MAX);                                            \
        Index start = INT32_MAX, place = BLOCK;                                                                        \
        for (size_t j = 0; j < LANES; j++) start = starts[j] < start ? starts[j] : start;                              \
        for (Index i = 0; i < BLOCK; i++) {                                                                            \
            Index found = i | (x[start + i] == extreme ? 0 : BLOCK);                                                   \
            place = found < place ? found : place;                                                                     \
        }                                                                                                              \
        return (size_t)start + (size_t)place;                                                                          \
    }

#define DEFINE_SEARCHES(name, ...)                                                                                     \
    TD_FOR_EACH_ISA(DEFINE_SEARCH, greatest_##name, __VA_ARGS__, >)                                                    \
    TD_FOR_EACH_ISA(DEFINE_SEARCH, least_##name, __VA_ARGS__, <)
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_SEARCHES(float32, float, int32_t, true)
DEFINE_SEARCHES(float64, double, int64_t, true)
DEFINE_SEARCHES(int32, int32_t, int32_t, false)
DEFINE_SEARCHES(int64, int64_t, int64_t, false)

static search *const searches[TD_DTYPE_COUNT][2][TD_ISA_COUNT] = {
    [TD_FLOAT32] = {TD_BY_ISA(greatest_float32), TD_BY_ISA(least_float32)},
    [TD_FLOAT64] = {TD_BY_ISA(greatest_float64), TD_BY_ISA(least_float64)},
    [TD_INT32] = {TD_BY_ISA(greatest_int32), TD_BY_ISA(least_int32)},
    [TD_INT64] = {TD_BY_ISA(greatest_int64), TD_BY_ISA(least_int64)},
};

size_t td_first_extreme(const void *x, td_dtype dtype, size_t count, bool least) {
    search *find = searches[dtype][least][td_isa_selected()];
    return find ? find(x, count) : SIZE_MAX;
}

#define TD_WITH_AVX512
#include "core/op/segments/first_extreme.h"

#include "core/base/sizes.h"
#include "core/kernels/isa.h"

#include <math.h>
#include <string.h>

enum { VECTORS = 4 }; /* in a block */

static const int32_t counting_int32_t[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
static const int64_t counting_int64_t[] = {0, 1, 2, 3, 4, 5, 6, 7};

typedef size_t search(const void *data, size_t count);

// NOLINTBEGIN(bugprone-macro-parentheses)
#define CHOOSE(mask, yes, no) (__typeof__(no))(((indices)(mask) & (indices)(yes)) | (~(indices)(mask) & (indices)(no)))

/* A loop over arrays becomes the one instruction for a minimum or a maximum, which C's vectors have no operator for. */
#define KEEP_BETTER(vector, other, beats)                                                                              \
    {                                                                                                                  \
        __typeof__((vector)[0]) kept[LANES], offered[LANES];                                                           \
        memcpy(kept, &(vector), sizeof kept);                                                                          \
        memcpy(offered, &(other), sizeof offered);                                                                     \
        _Pragma("GCC unroll 1") for (size_t j = 0; j < LANES; j++) kept[j] =                                           \
            offered[j] beats kept[j] ? offered[j] : kept[j];                                                           \
        memcpy(&(vector), kept, sizeof kept);                                                                          \
    }

/* Gives each 32-bit word the one whose position differs in `bit`, if the vector has such. */
#define FOUR_WORDS(first, bit) (first) ^ (bit), ((first) + 1) ^ (bit), ((first) + 2) ^ (bit), ((first) + 3) ^ (bit)
#define WORDS_PORTABLE(bit) FOUR_WORDS(0, (bit) % 4)
#define WORDS_AVX2(bit) FOUR_WORDS(0, (bit) % 8), FOUR_WORDS(4, (bit) % 8)
#define WORDS_AVX512(bit) FOUR_WORDS(0, bit), FOUR_WORDS(4, bit), FOUR_WORDS(8, bit), FOUR_WORDS(12, bit)
#define MEET(isa, vector, beats, bit)                                                                                  \
    if (sizeof(int32_t) * (bit) >= sizeof((vector)[0]) && sizeof(int32_t) * (bit) < sizeof(vector)) {                  \
        __typeof__(vector) other =                                                                                     \
            (__typeof__(vector))__builtin_shufflevector((words)(vector), (words)(vector), WORDS_##isa(bit));           \
        KEEP_BETTER(vector, other, beats)                                                                              \
    }
/* Gives every lane the best of them all, without leaving the registers. */
#define SPREAD_BEST(...) MEET(__VA_ARGS__, 8) MEET(__VA_ARGS__, 4) MEET(__VA_ARGS__, 2) MEET(__VA_ARGS__, 1)

/* Each lane keeps its best, and the start of the first block that had it; then only one block is searched. The last
 * block may overlap the one before. A NaN shows in the sum, as do infinities of both signs. */
#define DEFINE_SEARCH(function, isa, Number, Index, is_float, beats)                                                   \
    TD_TARGET(isa) static size_t function(const void *data, size_t count) {                                            \
        typedef Number numbers __attribute__((vector_size(TD_VECTOR_BYTES(isa))));                                     \
        typedef Index indices __attribute__((vector_size(TD_VECTOR_BYTES(isa))));                                      \
        typedef int32_t words __attribute__((vector_size(TD_VECTOR_BYTES(isa))));                                      \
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
        numbers extreme = best;                                                                                        \
        SPREAD_BEST(isa, extreme, beats)                                                                               \
        starts = CHOOSE(best == extreme, starts, (indices){0} + INT32_MAX);                                            \
        if (is_float) starts |= (indices) ~(sums <= (Number)(is_float ? INFINITY : 0));                                \
        SPREAD_BEST(isa, starts, <)                                                                                    \
        if (starts[0] < 0) return SIZE_MAX;                                                                            \
        indices lanes, places = (indices){0} + BLOCK;                                                                  \
        memcpy(&lanes, counting_##Index, sizeof lanes);                                                                \
        for (Index first = BLOCK - LANES; first >= 0; first -= LANES) {                                                \
            numbers some;                                                                                              \
            memcpy(&some, x + starts[0] + first, sizeof some);                                                         \
            places = CHOOSE(some == extreme, lanes + first, places);                                                   \
        }                                                                                                              \
        SPREAD_BEST(isa, places, <)                                                                                    \
        return (size_t)starts[0] + (size_t)places[0];                                                                  \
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
    td_isa isa = td_isa_selected();
    if (isa == TD_ISA_AVX512 && count < TD_VECTOR_BYTES(AVX512) / sizeof(float) * VECTORS) isa = TD_ISA_AVX2;
    search *find = searches[dtype][least][isa];
    return find ? find(x, count) : SIZE_MAX;
}

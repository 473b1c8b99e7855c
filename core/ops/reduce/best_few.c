#include "core/ops/reduce/best_few.h"

#include "core/base/sizes.h"
#include "core/kernels/map.h"
#include "core/op/segments/first_extreme.h"

enum { STRETCH = 32 }; /* numbers that are compared with the worst at once */

uint64_t td_best_few_cost(size_t k) {
    return 2 * (uint64_t)(64 - __builtin_clzll(k | 1));
}

#define KEY(value, flip)                                                                                               \
    _Generic(value, float                                                                                              \
             : td_key_of_double((double)(value), flip), double                                                         \
             : td_key_of_double((double)(value), flip), uint64_t                                                       \
             : (uint64_t)(value) ^ (flip), default                                                                     \
             : (uint64_t)(value) ^ 1ULL << 63 ^ (flip))

TD_INLINE bool is_worse(td_sort_entry a, td_sort_entry b) {
    return ((unsigned __int128)a.key << 64 | (uint64_t)a.position) >
           ((unsigned __int128)b.key << 64 | (uint64_t)b.position);
}

/* Puts `entry` at `hole` or below it, in a heap whose root is its worst. */
TD_INLINE void sink(td_sort_entry *heap, size_t count, size_t hole, td_sort_entry entry) {
    for (size_t child; (child = 2 * hole + 1) < count; hole = child) {
        if (child + 1 < count) child += is_worse(heap[child + 1], heap[child]);
        if (!is_worse(heap[child], entry)) break;
        heap[hole] = heap[child];
    }
    heap[hole] = entry;
}

/* Gives the heap's entries `part` the elements of a line that starts at `first`. */
typedef void start(td_sort_entry *heap, const void *data, size_t first, td_tile part, bool largest);
/* Offers the elements `part` to a full heap, whose own come before them. */
typedef void offer(td_sort_entry *heap, size_t k, const void *data, td_tile part, bool largest);

// NOLINTBEGIN(bugprone-macro-parentheses)
#define DEFINE_LOOPS(name, ...)                                                                                        \
    TD_INLINE td_sort_entry entry_##name(const td_stored_##name *x, size_t i, bool largest) {                          \
        td_value_##name value = td_load_##name(x[i]);                                                                  \
        return (td_sort_entry){KEY(value, -(uint64_t)largest), (int64_t)i};                                            \
    }                                                                                                                  \
    static void start_##name(td_sort_entry *heap, const void *data, size_t first, td_tile part, bool largest) {        \
        for (size_t i = part.first; i < part.end; i++) heap[i] = entry_##name(data, first + i, largest);               \
    }                                                                                                                  \
    /* A bit for each element that may beat the root. Where either is NaN, the keys decide. */                         \
    TD_INLINE uint32_t contenders_##name(const td_stored_##name *x, size_t count, td_value_##name worst,               \
                                         bool largest) {                                                               \
        uint32_t bits = 0;                                                                                             \
        for (size_t i = 0; i < count; i++) {                                                                           \
            bool loses = largest ? td_load_##name(x[i]) <= worst : td_load_##name(x[i]) >= worst;                      \
            bits |= bit_at[i] & ((uint32_t)loses - 1);                                                                 \
        }                                                                                                              \
        return bits;                                                                                                   \
    }                                                                                                                  \
    TD_INLINE void offer_##name(td_sort_entry *heap, size_t k, const td_stored_##name *x, td_tile part,                \
                                bool largest) {                                                                        \
        for (size_t at = part.first; at < part.end; at += STRETCH) {                                                   \
            td_value_##name worst = td_load_##name(x[heap->position]);                                                 \
            uint32_t bits = part.end - at >= STRETCH ? contenders_##name(x + at, STRETCH, worst, largest)              \
                                                     : contenders_##name(x + at, part.end - at, worst, largest);       \
            for (; bits; bits &= bits - 1) {                                                                           \
                td_sort_entry entry = entry_##name(x, at + (size_t)__builtin_ctz(bits), largest);                      \
                if (entry.key < heap->key) sink(heap, k, 0, entry);                                                    \
            }                                                                                                          \
        }                                                                                                              \
    }                                                                                                                  \
    TD_FOR_EACH_ISA(DEFINE_OFFER_FOR_ISA, offer_##name, name)

#define DEFINE_OFFER_FOR_ISA(function, isa, name)                                                                      \
    TD_TARGET(isa) static void function(td_sort_entry *heap, size_t k, const void *data, td_tile part, bool largest) { \
        if (largest)                                                                                                   \
            offer_##name(heap, k, data, part, true);                                                                   \
        else                                                                                                           \
            offer_##name(heap, k, data, part, false);                                                                  \
    }
// NOLINTEND(bugprone-macro-parentheses)

/* A table vectorises where a shift by each position would not. */
#define FOUR_BITS(first) 1U << (first), 2U << (first), 4U << (first), 8U << (first)
static const uint32_t bit_at[STRETCH] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
                                         FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28)};

TD_FOR_NUMBERS(DEFINE_LOOPS, )
static start *const starts[TD_DTYPE_COUNT] = {TD_FOR_NUMBERS(TD_BY_DTYPE, start)};
static offer *const offers[TD_DTYPE_COUNT][TD_ISA_COUNT] = {TD_FOR_NUMBERS(TD_BY_DTYPE_AND_ISA, offer)};

td_status td_find_best_few(td_call *call, td_sort_entry *best, size_t k, const td_tensor *x, size_t first,
                           size_t length, bool largest) {
    TD_FOR_TILES(tile, k, call) {
        starts[x->dtype](best, x->data, first, tile, largest);
    }
    TD_FOR_TILES(tile, k / 2, call) {
        for (size_t hole = k / 2 - tile.first; hole-- > k / 2 - tile.end;) sink(best, k, hole, best[hole]);
    }
    TD_FOR_TILES(tile, length - k, call) {
        td_tile part = {first + k + tile.first, first + k + tile.end};
        if (k == 1) { /* only the tile's own best can win */
            const char *items = (const char *)x->data + part.first * td_dtype_size(x->dtype);
            size_t at = td_first_extreme(items, x->dtype, part.end - part.first, !largest);
            if (at != SIZE_MAX) part = (td_tile){part.first + at, part.first + at + 1};
        }
        offers[x->dtype][td_isa_selected()](best, k, x->data, part, largest);
    }
    TD_FOR_TILES(tile, k - 1, call) {
        for (size_t count = k - 1 - tile.first; count > k - 1 - tile.end; count--) {
            td_sort_entry displaced = best[count];
            best[count] = best[0];
            sink(best, count, 0, displaced);
        }
    }
    return td_call_progress(call, length * td_best_few_cost(k));
}

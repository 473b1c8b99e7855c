/* Entries are first ordered by their leads: the top 23 to 32 bits of each key's distance from the least. Few entries
 * count their ranks, and many take a radix sort. That nearly always orders the keys too. A run that shares a lead and
 * is still out of order is sorted in the same way, which drops its lead; so no entry is sorted over three times. */
#define TD_WITH_AVX512
#include "core/ops/sequence/key_sort.h"

#include "core/base/sizes.h"
#include "core/kernels/isa.h"
#include "core/tensor/move.h"

#include <math.h>
#include <string.h>

enum { RANKED_PER_LANE = 16, MOST_LANES = 16, MOST_RANKED = RANKED_PER_LANE * MOST_LANES, TAG_BITS = 31 };
enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS, MOST_PASSES = 4 };
enum { MANY = 2048 }; /* entries, from which so many would share three digits that a fourth is the quicker */
/* So many places are read before any is written: a processor may hold each load until it knows where the stores
 * before it go. */
enum { BATCH = 8 };
enum { SAMPLE_GAP = 16, FEWEST_SAMPLES = 8 };
enum { FEW = 4 }; /* entries, which do not repay the making of tags */
enum { ENTRY_NS = 10 };

typedef struct {
    uint64_t least, most;
} key_range;

typedef struct {
    uint64_t least;
    int shift; /* the bits that a lead leaves out */
} lead_rule;

TD_INLINE int bit_width(uint64_t value) {
    return value ? 64 - __builtin_clzll(value) : 0;
}

TD_INLINE key_range widen(key_range range, const td_sort_entry *entries, size_t count) {
    uint64_t least = range.least, most = range.most;
    for (size_t i = 0; i < count; i++) {
        least = entries[i].key < least ? entries[i].key : least;
        most = entries[i].key > most ? entries[i].key : most;
    }
    return (key_range){least, most};
}

#define DEFINE_WIDENING(function, isa, unused)                                                                         \
    TD_TARGET(isa) static key_range function(key_range range, const td_sort_entry *entries, size_t count) {            \
        return widen(range, entries, count);                                                                           \
    }
TD_FOR_EACH_ISA(DEFINE_WIDENING, widening, )
static key_range (*const widenings[TD_ISA_COUNT])(key_range, const td_sort_entry *, size_t) = TD_BY_ISA(widening);

/* Whether the key of any entry in a tile is above the next one. With no exit, the loop vectorises. */
#define DEFINE_FALL_TEST(function, isa, unused)                                                                        \
    TD_TARGET(isa) static bool function(const td_sort_entry *entries, td_tile tile) {                                  \
        uint64_t falls = 0;                                                                                            \
        for (size_t i = tile.first; i < tile.end; i++) falls += entries[i].key > entries[i + 1].key;                   \
        return falls > 0;                                                                                              \
    }
TD_FOR_EACH_ISA(DEFINE_FALL_TEST, fall_test, )
static bool (*const fall_tests[TD_ISA_COUNT])(const td_sort_entry *, td_tile) = TD_BY_ISA(fall_test);

TD_INLINE lead_rule rule_for(key_range range, int bits) {
    int width = bit_width(range.most - range.least);
    return (lead_rule){range.least, width > bits ? width - bits : 0};
}

TD_INLINE uint64_t lead_of(const td_sort_entry *entry, lead_rule rule) {
    return (entry->key - rule.least) >> rule.shift;
}

/* Compares every pair, with no branch on a key or on the count: the last entry stands in for those that are absent. */
static void order_few(td_sort_entry *entries, size_t count) {
    td_sort_entry held[FEW];
    size_t ranks[FEW] = {0};
    for (size_t i = 0; i < FEW; i++) held[i] = entries[td_min_size(i, count - 1)];
    for (size_t i = 1; i < FEW; i++)
        for (size_t earlier = 0; earlier < i; earlier++) {
            size_t overtakes = (held[i].key < held[earlier].key) & (i < count);
            ranks[earlier] += overtakes;
            ranks[i] += 1 - overtakes;
        }
    for (size_t i = FEW; i-- > 0;) entries[td_min_size(ranks[i], count - 1)] = held[i];
}

/* Counts the tags below each one, for two vectors of them at a time. */
typedef void count_ranks(int32_t *ranks, const int32_t *tags, size_t count);

TD_INLINE void put_at_ranks(td_sort_entry *dst, const td_sort_entry *src, const int32_t *ranks, size_t count) {
    int32_t places[BATCH];
    td_sort_entry held[BATCH];
    for (size_t i = 0; i < count; i++) {
        held[i] = src[i];
        places[i] = ranks[i];
    }
    for (size_t i = 0; i < count; i++) dst[places[i]] = held[i];
}

/* A tag is a lead and then a place, so no two are equal, and an entry's rank is the number of tags below its own. */
TD_INLINE lead_rule order_by_ranks(td_sort_entry *restrict entries, td_sort_entry *restrict spare, size_t count,
                                   count_ranks *rank) {
    int place_bits = bit_width(count - 1);
    lead_rule rule = rule_for(widen((key_range){UINT64_MAX, 0}, entries, count), TAG_BITS - place_bits);
    int32_t tags[MOST_RANKED + 2 * MOST_LANES], ranks[MOST_RANKED];
    for (size_t i = 0; i < count; i++) tags[i] = (int32_t)(lead_of(&entries[i], rule) << place_bits | i);
    memcpy(spare, entries, count * sizeof *spare);
    for (size_t j = 0; j < 2 * (size_t)MOST_LANES; j++) tags[count + j] = INT32_MAX;
    rank(ranks, tags, count);
    size_t i = 0;
    for (; i + BATCH <= count; i += BATCH) put_at_ranks(entries, spare + i, ranks + i, BATCH);
    for (; i < count; i++) put_at_ranks(entries, spare + i, ranks + i, 1);
    return rule;
}

/* -1 in each lane whose own tag is above `tag`. AVX-512 compares into a mask, which is slower than taking the sign of
 * a difference. No tag is negative, so that cannot overflow. */
#define IS_ABOVE_PORTABLE(own, tag) ((own) > (tag))
#define IS_ABOVE_AVX2 IS_ABOVE_PORTABLE
#define IS_ABOVE_AVX512(own, tag) (((tag) - (own)) >> TAG_BITS)

/* Even and odd tags are counted apart, since each addition waits for the one before. */
#define DEFINE_RANKING(function, isa, unused)                                                                          \
    TD_TARGET(isa) static inline void function##_count(int32_t *ranks, const int32_t *tags, size_t count) {            \
        typedef int32_t lanes __attribute__((vector_size(TD_VECTOR_BYTES(isa)), aligned(sizeof(int32_t)), may_alias)); \
        for (size_t first = 0; first < count; first += 2 * sizeof(lanes) / sizeof(int32_t)) {                          \
            const lanes *own = (const lanes *)(tags + first);                                                          \
            lanes even[2] = {{0}}, odd[2] = {{0}};                                                                     \
            for (size_t other = 0; other < count; other += 2)                                                          \
                for (size_t v = 0; v < 2; v++) {                                                                       \
                    even[v] -= IS_ABOVE_##isa(own[v], tags[other]);                                                    \
                    odd[v] -= IS_ABOVE_##isa(own[v], tags[other + 1]);                                                 \
                }                                                                                                      \
            for (size_t v = 0; v < 2; v++) ((lanes *)(ranks + first))[v] = even[v] + odd[v];                           \
        }                                                                                                              \
    }                                                                                                                  \
    TD_TARGET(isa) static lead_rule function(td_sort_entry *entries, td_sort_entry *spare, size_t count) {             \
        return order_by_ranks(entries, spare, count, function##_count);                                                \
    }
TD_FOR_EACH_ISA(DEFINE_RANKING, ranking, )
static lead_rule (*const rankings[TD_ISA_COUNT])(td_sort_entry *, td_sort_entry *, size_t) = TD_BY_ISA(ranking);

TD_INLINE void count_digits(size_t counts[][DIGITS], const td_sort_entry *src, size_t count, lead_rule rule,
                            int passes) {
    uint64_t leads[BATCH];
    for (size_t i = 0; i < count; i++) leads[i] = lead_of(&src[i], rule);
    for (int pass = 0; pass < passes; pass++)
        for (size_t i = 0; i < count; i++) counts[pass][(leads[i] >> pass * DIGIT_BITS) % DIGITS]++;
}

/* Puts each entry at the next place for the last digit of its lead. */
TD_INLINE void deal(size_t *next, td_sort_entry *dst, const td_sort_entry *src, size_t count, lead_rule rule) {
    size_t places[BATCH];
    td_sort_entry held[BATCH];
    for (size_t i = 0; i < count; i++) {
        held[i] = src[i];
        places[i] = lead_of(&src[i], rule) % DIGITS;
    }
    for (size_t i = 0; i < count; i++) places[i] = next[places[i]]++;
    for (size_t i = 0; i < count; i++) dst[places[i]] = held[i];
}

static td_status deal_all(td_call *call, size_t counts[DIGITS], td_sort_entry *dst, const td_sort_entry *src,
                          size_t count, lead_rule rule) {
    for (size_t digit = 0, start = 0; digit < DIGITS; digit++) {
        size_t sharing = counts[digit];
        counts[digit] = start;
        start += sharing;
    }
    TD_FOR_TILES(tile, count, call) {
        size_t i = tile.first;
        for (; i + BATCH <= tile.end; i += BATCH) deal(counts, dst, src + i, BATCH, rule);
        for (; i < tile.end; i++) deal(counts, dst, src + i, 1, rule);
    }
    return TD_OK;
}

static td_status order_by_digits(td_call *call, td_sort_entry *entries, td_sort_entry *spare, size_t count,
                                 lead_rule *used) {
    key_range range = {UINT64_MAX, 0};
    TD_FOR_TILES(tile, count, call) {
        range = widenings[td_isa_selected()](range, entries + tile.first, tile.end - tile.first);
    }
    const lead_rule rule = *used = rule_for(range, (count < MANY ? MOST_PASSES - 1 : MOST_PASSES) * DIGIT_BITS);
    int passes = (bit_width(range.most - range.least) - rule.shift + DIGIT_BITS - 1) / DIGIT_BITS;

    /* Each pass goes to the other array, and the last must end in `entries`. */
    td_sort_entry *const arrays[] = {entries, spare};
    size_t counts[MOST_PASSES][DIGITS];
    memset(counts, 0, (size_t)passes * sizeof *counts);
    TD_FOR_TILES(tile, count, call) {
        size_t i = tile.first;
        for (; i + BATCH <= tile.end; i += BATCH) count_digits(counts, entries + i, BATCH, rule, passes);
        for (; i < tile.end; i++) count_digits(counts, entries + i, 1, rule, passes);
        if (passes % 2) memcpy(spare + tile.first, entries + tile.first, (tile.end - tile.first) * sizeof *spare);
    }
    for (int pass = 0; pass < passes; pass++) {
        int from = (passes - pass) % 2;
        lead_rule digit_rule = {rule.least, rule.shift + pass * DIGIT_BITS};
        TD_TRY(deal_all(call, counts[pass], arrays[1 - from], arrays[from], count, digit_rule));
    }
    return TD_OK;
}

/* The entries around entries[at] that share its lead. They are in the order of their leads. */
static td_status find_run(td_call *call, const td_sort_entry *entries, size_t count, size_t at, lead_rule rule,
                          td_tile *run) {
    uint64_t lead = lead_of(&entries[at], rule);
    size_t first = at, end = at + 1;
    while (first > 0 && lead_of(&entries[first - 1], rule) == lead)
        if (--first % TD_TILE == TD_TILE - 1) TD_TRY(td_call_progress(call, TD_TILE));
    while (end < count && lead_of(&entries[end], rule) == lead)
        if (++end % TD_TILE == 0) TD_TRY(td_call_progress(call, TD_TILE));
    *run = (td_tile){first, end};
    return TD_OK;
}

// NOLINTNEXTLINE(misc-no-recursion)
static td_status sort_by_key(td_call *call, td_sort_entry *entries, td_sort_entry *spare, size_t count) {
    if (count < 2) return TD_OK;
    if (count <= FEW) {
        order_few(entries, count);
        return TD_OK;
    }
    lead_rule rule = {0};
    size_t lanes = TD_VECTOR_BYTES(PORTABLE) / sizeof(int32_t) << td_isa_selected();
    if (count <= RANKED_PER_LANE * lanes)
        rule = rankings[td_isa_selected()](entries, spare, count);
    else
        TD_TRY(order_by_digits(call, entries, spare, count, &rule));

    TD_FOR_TILES(tile, rule.shift > 0 ? count - 1 : 0, call) {
        if (!fall_tests[td_isa_selected()](entries, tile)) continue;
        for (size_t i = tile.first; i < tile.end; i++) {
            if (entries[i].key <= entries[i + 1].key) continue;
            td_tile run;
            TD_TRY(find_run(call, entries, count, i, rule, &run));
            TD_TRY(sort_by_key(call, entries + run.first, spare, run.end - run.first));
        }
    }
    return td_call_progress(call, count * ENTRY_NS);
}

/* Appends the entries whose keys are at most `bound` to the `kept` in `dst`, with no branch. */
TD_INLINE size_t keep(td_sort_entry *dst, size_t kept, const td_sort_entry *src, size_t count, uint64_t bound) {
    td_sort_entry held[BATCH];
    for (size_t i = 0; i < count; i++) held[i] = src[i];
    for (size_t i = 0; i < count; i++) {
        dst[kept] = held[i];
        kept += held[i].key <= bound;
    }
    return kept;
}

/* A sample gives a key that very likely bounds those wanted, and only the entries within it are sorted. */
td_status td_sort_first_by_key(td_call *call, td_sort_entry *entries, td_sort_entry *spare, size_t count,
                               size_t wanted) {
    size_t samples = td_min_size(count / SAMPLE_GAP, MOST_RANKED);
    if (samples < FEWEST_SAMPLES || wanted > count / 2) return sort_by_key(call, entries, spare, count);
    size_t gap = count / samples, likely = wanted / gap;
    for (size_t i = 0; i < samples; i++) spare[i] = entries[i * gap];
    TD_TRY(sort_by_key(call, spare, spare + samples, samples));
    uint64_t bound = spare[td_min_size(likely + 1 + (size_t)(1.5 * sqrt((double)likely)), samples - 1)].key;

    size_t kept = 0;
    TD_FOR_TILES(tile, count, call) {
        size_t i = tile.first;
        for (; i + BATCH <= tile.end; i += BATCH) kept = keep(spare, kept, entries + i, BATCH, bound);
        for (; i < tile.end; i++) kept = keep(spare, kept, entries + i, 1, bound);
    }
    if (kept < wanted) return sort_by_key(call, entries, spare, count);
    TD_TRY(td_move_bytes(entries, spare, kept * sizeof *entries, call->arena, call->err));
    return sort_by_key(call, entries, spare, kept);
}

/* Open addressing with linear probing, at most a quarter full. A bucket holds a group's number plus 1, and counts as
 * empty if that group is of an earlier sequence, so the table is never cleared. */
#include "core/ops/sequence/grouping.h"

#include "core/ops/sequence/items.h"
#include "core/tensor/key_hash.h"

enum { FIRST_CAPACITY = 4096, BUCKETS_EACH = 4, KEY_NS = 10 };
enum { SHORT_ROW = 32, SLOTS = 1024 };

typedef struct {
    uint64_t word;
    int64_t bucket;
} slot;

typedef struct {
    td_call *call;
    const td_tensor *keys;
    td_groups groups;
    uint64_t *words; /* for each group: its integer, or the hash of its text */
    int64_t *buckets;
    size_t capacity; /* a power of 2 */
    bool needs_firsts;
    slot *slots; /* the table for short rows of integers */
} grouper;

static td_status allocate_buckets(grouper *g, size_t capacity) {
    TD_NEW(int64_t, buckets, capacity, g->call->arena, g->call->err);
    g->buckets = buckets;
    g->capacity = capacity;
    return TD_OK;
}

/* Makes a larger table of the groups from `base` on. */
static td_status grow(grouper *g, int64_t base, bool text) {
    TD_TRY(allocate_buckets(g, 4 * g->capacity));
    TD_FOR_TILES(tile, (size_t)(g->groups.count - base), g->call) {
        for (int64_t group = base + (int64_t)tile.first; group < base + (int64_t)tile.end; group++) {
            size_t at = td_hash_of_word(g->words[group], text) & (g->capacity - 1);
            while (g->buckets[at]) at = (at + 1) & (g->capacity - 1);
            g->buckets[at] = group + 1;
        }
    }
    return TD_OK;
}

TD_INLINE td_status group_row(grouper *g, size_t first, size_t length, int64_t *ids, bool text) {
    const td_tensor keys = *g->keys;
    const td_string *strings = keys.data;
    const int64_t base = g->groups.count;
    int64_t count = base, *buckets = g->buckets, *firsts = g->groups.firsts;
    uint64_t *words = g->words;
    /* A short row keeps to the start of a table that a long one has grown. */
    size_t mask = (length * BUCKETS_EACH <= FIRST_CAPACITY ? FIRST_CAPACITY : g->capacity) - 1;
    TD_FOR_TILES(tile, length, g->call) {
        for (size_t i = first + tile.first; i < first + tile.end; i++) {
            uint64_t word = text ? td_hash_of_text(strings[i]) : (uint64_t)td_integer_at(&keys, i);
            size_t at = td_hash_of_word(word, text) & mask;
            int64_t group;
            for (; (group = buckets[at] - 1) >= base; at = (at + 1) & mask)
                if (words[group] == word && (!text || td_words_equal(strings[firsts[group]], strings[i]))) break;
            if (text) TD_TRY(td_call_progress(g->call, strings[i].size));
            if (group >= base) {
                ids[i] = group;
                continue;
            }
            words[count] = word;
            firsts[count] = (int64_t)i;
            ids[i] = count;
            buckets[at] = ++count;
            if ((size_t)(count - base) * BUCKETS_EACH > mask + 1) {
                g->groups.count = count;
                TD_TRY(grow(g, base, text));
                buckets = g->buckets;
                mask = g->capacity - 1;
            }
        }
    }
    g->groups.count = count;
    return TD_OK;
}

TD_INLINE uint64_t word_at(const td_tensor *keys, size_t i, bool is_int64) {
    return (uint64_t)(is_int64 ? ((const int64_t *)keys->data)[i] : td_integer_at(keys, i));
}

/* In a short row of integers, new keys come too often and too irregularly for a branch. So every key writes what a new
 * one would, and masks choose what counts. A slot holds its key, so that no load waits for another's result. */
TD_INLINE void group_short_row(grouper *g, size_t first, size_t length, int64_t *restrict ids, bool is_int64) {
    const td_tensor keys = *g->keys;
    const int64_t base = g->groups.count;
    int64_t count = base, *restrict firsts = g->needs_firsts ? g->groups.firsts : NULL;
    slot *restrict slots = g->slots;
    if (length == 0) return;
    uint64_t next_word = word_at(&keys, first, is_int64);
    size_t next_at = td_hash_of_word(next_word, false) % SLOTS;
    for (size_t i = first, last = first + length - 1; i <= last; i++) {
        uint64_t word = next_word;
        size_t at = next_at;
        next_word = word_at(&keys, i + (i < last), is_int64); /* hashed early, since its load may wait for the stores */
        next_at = td_hash_of_word(next_word, false) % SLOTS;
        int64_t taken; /* all ones, or 0 */
        for (;; at = (at + 1) % SLOTS) {
            taken = (base - slots[at].bucket) >> 63;
            if (!((slots[at].word ^ word) & (uint64_t)taken)) break;
        }
        int64_t bucket = (slots[at].bucket & taken) | ((count + 1) & ~taken);
        slots[at].word = word;
        slots[at].bucket = bucket;
        ids[i] = bucket - 1;
        if (firsts) firsts[count] = (int64_t)i;
        count += 1 + taken;
    }
    g->groups.count = count;
}

td_status td_find_groups(td_call *call, const td_tensor *keys, bool needs_firsts, td_groups *groups, int64_t *ids) {
    size_t count = (size_t)keys->shape[0];
    TD_TRY(td_call_charge(call, (uint64_t)keys->batch, TD_SEQUENCE_NS));
    TD_TRY(td_call_charge(call, count, KEY_NS));
    int64_t *offsets = td_arena_alloc(call->arena, (size_t)keys->batch + 1, sizeof *offsets, call->err);
    if (!offsets) return td_failure(call->err);
    int64_t *room = td_arena_alloc(call->arena, count, 2 * sizeof *room, call->err);
    if (!room) return td_failure(call->err);
    TD_NEW(slot, slots, keys->dtype == TD_STRING ? 1 : SLOTS, call->arena, call->err);
    grouper g = {
        call,          keys, {0, offsets, room}, .words = (uint64_t *)room + count, .needs_firsts = needs_firsts,
        .slots = slots};
    TD_TRY(allocate_buckets(&g, FIRST_CAPACITY));

    offsets[0] = 0;
    for (int64_t row = 0; row < keys->batch; row++) {
        size_t first = (size_t)keys->offsets[row], length = (size_t)td_sequence_length(keys, row);
        if (keys->dtype == TD_STRING)
            TD_TRY(group_row(&g, first, length, ids, true));
        else if (length > SHORT_ROW)
            TD_TRY(group_row(&g, first, length, ids, false));
        else if (keys->dtype == TD_INT64)
            group_short_row(&g, first, length, ids, true);
        else
            group_short_row(&g, first, length, ids, false);
        TD_TRY(td_call_progress(call, TD_SEQUENCE_NS + length * KEY_NS));
        offsets[row + 1] = g.groups.count;
    }
    *groups = g.groups;
    return TD_OK;
}

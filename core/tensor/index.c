/* Open addressing with linear probing, at most half full, so every probe ends at an empty bucket.
 *
 * A bucket's first word is 0 if it is empty; otherwise 32 bits of the hash (the tag), above the key's position + 1. For
 * numbers a second word has the key itself, so a look-up touches only the table. For strings the tag spares most
 * comparisons of text. The inlined functions take `text` as a constant, and so are compiled once for each kind. */
#include "core/tensor/index.h"

#include "core/base/double_bits.h"
#include "core/tensor/key_hash.h"

#include <math.h>

enum {
    BATCH = 128, /* keys whose cache misses overlap */
    /* Chance gives nothing like this at half full; only keys made to collide do. */
    LONGEST_PROBE = 1000,
    INSERT_NS = 20,
    /* A probe that goes on is a mispredicted branch, so a table that is small anyway is kept an eighth full. */
    SPARE_BUCKETS_EACH = 6,
    MOST_SPARE_BUCKETS = 16 << 10,
    CACHED_BUCKETS = 4 << 10, /* an index of no more has its keys in the cache */
};

TD_INLINE size_t bucket_words(bool text) {
    return text ? 1 : 2;
}

static const td_string *strings_of(const td_tensor *keys) {
    return keys->data;
}

/* What a look-up knows of one key. */
typedef struct {
    uint64_t value; /* the number's word, or the string's hash */
    uint64_t tag;   /* in the high half, as in a bucket */
    uint64_t *bucket;
} lookup;

TD_INLINE uint64_t *next_bucket(const td_index *index, uint64_t *bucket, bool text) {
    bucket += bucket_words(text);
    return bucket == index->end ? index->buckets : bucket;
}

/* -1 for an empty bucket. */
static int64_t position_in(const uint64_t *bucket) {
    return (int64_t)(uint32_t)*bucket - 1;
}

/* A probe often goes on to the next bucket, which may be in the next line. */
TD_INLINE void prefetch_32(const void *at) {
    __builtin_prefetch(at);
    __builtin_prefetch((const void *)((uintptr_t)at + 31)); // NOLINT(performance-no-int-to-ptr): may be past the end
}

static bool has_floats(const td_tensor *keys) {
    return td_dtype_in(keys->dtype, TD_ANY_FLOAT);
}

/* The bits of a float64, with one zero and one NaN. */
static uint64_t word_of_float(double key) {
    return td_double_bits(isnan(key) ? NAN : key + 0.0);
}

TD_INLINE lookup start_with(const td_index *index, uint64_t value, bool text) {
    uint64_t hash = td_hash_of_word(value, text);
    /* hash / 2^64 is a fraction, so its product with the capacity picks a bucket with no division. That uses the high
     * bits, and leaves the low ones for the tag. */
    size_t home = (size_t)((unsigned __int128)hash * index->capacity >> 64);
    uint64_t *bucket = index->buckets + home * bucket_words(text);
    prefetch_32(bucket);
    return (lookup){value, hash << 32, bucket};
}

/* For a string or an integer. */
TD_INLINE lookup start(const td_index *index, const td_tensor *keys, size_t i, bool text) {
    return start_with(index, text ? td_hash_of_text(strings_of(keys)[i]) : (uint64_t)td_integer_at(keys, i), text);
}

/* Moves to the first bucket that is empty or may hold the key. */
TD_INLINE void skip_others(const td_index *index, lookup *l, bool text) {
    for (;; l->bucket = next_bucket(index, l->bucket, text)) {
        bool taken = *l->bucket != 0;
        bool differs = text ? (*l->bucket ^ l->tag) >> 32 != 0 : l->bucket[1] != l->value;
        if (!(taken & differs)) return; /* one branch, not two: hits and misses then predict alike */
    }
}

/* Moves to the bucket that holds the key, or the empty one where it would go. */
TD_INLINE void settle(const td_index *index, lookup *l, const td_tensor *keys, size_t i, bool text) {
    skip_others(index, l, text);
    while (text && *l->bucket &&
           !td_words_equal(strings_of(&index->keys)[position_in(l->bucket)], strings_of(keys)[i])) {
        l->bucket = next_bucket(index, l->bucket, text);
        skip_others(index, l, text);
    }
}

/* Starts the look-ups of the next keys, so that their buckets load together. Returns how many. */
TD_INLINE size_t start_batch(const td_index *index, const td_tensor *keys, size_t first, lookup *batch, bool text) {
    size_t left = td_tensor_count(keys) - first, count = left < BATCH ? left : BATCH;
    if (!text && has_floats(keys))
        for (size_t i = 0; i < count; i++)
            batch[i] = start_with(index, word_of_float(td_float_at(keys, first + i)), false);
    else
        for (size_t i = 0; i < count; i++) batch[i] = start(index, keys, first + i, text);
    return count;
}

/* Going forward, and round the end of the table if need be. */
static ptrdiff_t words_between(const td_index *index, const uint64_t *from, const uint64_t *to) {
    return to >= from ? to - from : (index->end - from) + (to - index->buckets);
}

TD_INLINE td_status insert_all(td_index *index, int64_t *repeated, bool text, td_work *work, td_error *err) {
    const td_tensor *keys = &index->keys;
    lookup batch[BATCH];
    for (size_t first = 0, total = td_tensor_count(keys); first < total; first += BATCH) {
        if (first > 0) TD_TRY(td_work_progress(work, (uint64_t)BATCH * INSERT_NS, err));
        for (size_t i = 0, count = start_batch(index, keys, first, batch, text); i < count; i++) {
            lookup l = batch[i];
            settle(index, &l, keys, first + i, text);
            if (*l.bucket) {
                *repeated = (int64_t)(first + i);
                return TD_OK;
            }
            if (words_between(index, batch[i].bucket, l.bucket) > LONGEST_PROBE)
                return td_fail(err, TD_ERR_VALUE, NULL, "too many keys have the same hash to be indexed");
            l.bucket[0] = l.tag | (first + i + 1);
            if (!text) l.bucket[1] = l.value;
        }
    }
    return TD_OK;
}

td_status td_index_build(td_index *index, const td_tensor *keys, int64_t *repeated, td_arena *arena, td_error *err) {
    size_t total = td_tensor_count(keys), spare = total * SPARE_BUCKETS_EACH;
    size_t capacity = total * 2 + 8 + (spare < MOST_SPARE_BUCKETS ? spare : MOST_SPARE_BUCKETS);
    if (total >= UINT32_MAX) return td_fail(err, TD_ERR_TOO_LARGE, NULL, "%zu keys are too many to index", total);
    TD_TRY(td_arena_charge_bytes(arena, td_text_bytes(keys), err));
    TD_TRY(td_work_charge(&arena->work, total * INSERT_NS, err));
    bool text = keys->dtype == TD_STRING;
    size_t words = capacity * bucket_words(text);
    TD_NEW(uint64_t, buckets, words, arena, err);
    *index = (td_index){*keys, buckets, buckets + words, capacity};
    *repeated = -1;
    return text ? insert_all(index, repeated, true, &arena->work, err)
                : insert_all(index, repeated, false, &arena->work, err);
}

td_status td_index_build_names(td_index *index, td_string *names, size_t count, int64_t *repeated, td_arena *arena,
                               td_error *err) {
    td_tensor keys = {.dtype = TD_STRING, .rank = 1, .shape = {(int64_t)count}, .data = names};
    return td_index_build(index, &keys, repeated, arena, err);
}

int64_t td_index_find(const td_index *index, td_string key) {
    td_tensor keys = {.dtype = TD_STRING, .data = &key};
    lookup l = start(index, &keys, 0, true);
    settle(index, &l, &keys, 0, true);
    return position_in(l.bucket);
}

/* Gives each look-up the position of the first entry with its tag, or -1. Lists those that have one, with no branch on
 * it since hits and misses come at random, and returns how many. */
static size_t match_tags(const td_index *index, lookup *batch, size_t count, int64_t *positions, uint8_t *matched) {
    size_t matches = 0;
    for (size_t i = 0; i < count; i++) {
        skip_others(index, &batch[i], true);
        positions[i] = position_in(batch[i].bucket);
        matched[matches] = (uint8_t)i;
        matches += positions[i] >= 0;
    }
    return matches;
}

/* In a large index a string misses the cache at its bucket, its entry and the entry's text, so each has a pass.
 * It must be inlined: GCC finds no effect in a function that only prefetches, and drops the call. */
TD_INLINE void prefetch_entries(const td_index *index, const int64_t *positions, const uint8_t *matched,
                                size_t matches) {
    const td_string *entries = strings_of(&index->keys);
    for (size_t i = 0; i < matches; i++) __builtin_prefetch(&entries[positions[matched[i]]]);
    for (size_t i = 0; i < matches; i++) {
        td_string entry = entries[positions[matched[i]]];
        __builtin_prefetch(entry.bytes);
        __builtin_prefetch(entry.bytes + entry.size - (entry.size > 0));
    }
}

static void find_strings(const td_index *shared, const td_tensor *keys, int64_t *positions) {
    const td_index index = *shared; /* a copy, which no store to `positions` can change */
    lookup batch[BATCH];
    uint8_t matched[BATCH];
    for (size_t first = 0, total = td_tensor_count(keys); first < total; first += BATCH) {
        size_t count = start_batch(&index, keys, first, batch, true);
        size_t matches = match_tags(&index, batch, count, positions + first, matched);
        if (index.capacity > CACHED_BUCKETS) prefetch_entries(&index, positions + first, matched, matches);
        for (size_t i = 0; i < matches; i++) {
            size_t key = first + matched[i];
            td_string wanted = strings_of(keys)[key];
            bool only_tag_matches = !td_words_equal(strings_of(&index.keys)[positions[key]], wanted);
            if (only_tag_matches) positions[key] = td_index_find(shared, wanted);
        }
    }
}

static void find_numbers(const td_index *index, const td_tensor *keys, int64_t *positions) {
    /* The same bits are different numbers if only one side is uint64 and the top one is set. */
    bool signs_differ = (keys->dtype == TD_UINT64) != (index->keys.dtype == TD_UINT64);
    uint64_t foreign = signs_differ ? UINT64_C(1) << 63 : 0;
    lookup batch[BATCH];
    for (size_t first = 0, total = td_tensor_count(keys); first < total; first += BATCH) {
        size_t count = start_batch(index, keys, first, batch, false);
        for (size_t i = 0; i < count; i++) {
            lookup l = batch[i];
            skip_others(index, &l, false);
            positions[first + i] = l.value & foreign ? -1 : position_in(l.bucket);
        }
    }
}

/* Sets *word to the integer as an index of floats would hold it. False if no float equals it. */
static bool integer_as_float(const td_tensor *keys, size_t i, uint64_t *word) {
    int64_t bits = td_integer_at(keys, i);
    __int128 key = keys->dtype == TD_UINT64 ? (__int128)(uint64_t)bits : bits;
    *word = word_of_float((double)key);
    return (__int128)(double)key == key;
}

/* The other way, for an index of integers of `dtype`. */
static bool float_as_integer(double key, td_dtype dtype, uint64_t *word) {
    bool fits = dtype == TD_UINT64 ? key >= 0 && key < 0x1p64 : key >= -0x1p63 && key < 0x1p63;
    if (!fits || key != trunc(key)) return false;
    *word = key < 0 ? (uint64_t)(int64_t)key : (uint64_t)key;
    return true;
}

/* Floats among integers, or integers among floats. */
static void find_converted(const td_index *index, const td_tensor *keys, int64_t *positions) {
    for (size_t i = 0, total = td_tensor_count(keys); i < total; i++) {
        uint64_t word;
        bool has_equal = has_floats(keys) ? float_as_integer(td_float_at(keys, i), index->keys.dtype, &word)
                                          : integer_as_float(keys, i, &word);
        positions[i] = -1;
        if (!has_equal) continue;
        lookup l = start_with(index, word, false);
        skip_others(index, &l, false);
        positions[i] = position_in(l.bucket);
    }
}

void td_index_find_all(const td_index *index, const td_tensor *keys, int64_t *positions) {
    if (keys->dtype == TD_STRING)
        find_strings(index, keys, positions);
    else if (has_floats(keys) != has_floats(&index->keys))
        find_converted(index, keys, positions);
    else
        find_numbers(index, keys, positions);
}

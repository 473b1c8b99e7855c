#include "core/index.h"

#include "core/fingerprint.h"

#include <sys/random.h>

enum {
    BATCH = 64, /* keys whose cache misses overlap */
    /* Chance gives nothing like this at three fifths full; only keys made to collide do. */
    LONGEST_PROBE = 1000,
};

/* Secret, so that a client cannot choose keys that crowd one part of a table. */
static uint64_t seed;

__attribute__((constructor)) static void choose_seed(void) {
    if (getrandom(&seed, sizeof seed, 0) < 0) seed = td_now_ns();
}

static uint64_t fold(uint64_t a, uint64_t b) {
    unsigned __int128 product = (unsigned __int128)a * b;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static const td_string *strings_of(const td_tensor *keys) {
    return keys->data;
}

static uint64_t hash_at(const td_tensor *keys, size_t i) {
    uint64_t value = keys->dtype == TD_STRING ? td_fingerprint64(strings_of(keys)[i].bytes, strings_of(keys)[i].size)
                                              : (uint64_t)td_integer_at(keys, i);
    return fold(fold(value ^ seed, 0x9E3779B97F4A7C15ULL), 0xD1B54A32D192ED03ULL);
}

static size_t home_slot(const td_index *index, uint64_t hash) {
    return (size_t)((unsigned __int128)hash * index->capacity >> 64);
}

static size_t next_slot(const td_index *index, size_t slot) {
    return slot + 1 == index->capacity ? 0 : slot + 1;
}

static int64_t position_in(const td_index *index, size_t slot) {
    return (int64_t)(uint32_t)index->slots[slot] - 1;
}

/* The first slot from `slot` on that is empty or has the hash's tag. */
static size_t skip_other_tags(const td_index *index, size_t slot, uint64_t hash) {
    while (index->slots[slot] && index->slots[slot] >> 32 != (uint32_t)hash) slot = next_slot(index, slot);
    return slot;
}

static bool holds(const td_index *index, int64_t position, const td_tensor *keys, size_t i) {
    if (keys->dtype == TD_STRING) return td_string_equal(strings_of(&index->keys)[position], strings_of(keys)[i]);
    int64_t key = td_integer_at(keys, i);
    return key == td_integer_at(&index->keys, (size_t)position) &&
           (key >= 0 || (keys->dtype == TD_UINT64) == (index->keys.dtype == TD_UINT64));
}

/* The slot that holds keys[i], or the empty one where it would go. */
static size_t probe(const td_index *index, size_t slot, uint64_t hash, const td_tensor *keys, size_t i) {
    for (;; slot = next_slot(index, slot)) {
        slot = skip_other_tags(index, slot, hash);
        if (!index->slots[slot] || holds(index, position_in(index, slot), keys, i)) return slot;
    }
}

static size_t hash_batch(const td_index *index, const td_tensor *keys, size_t first, uint64_t *hashes) {
    size_t left = td_tensor_count(keys) - first, count = left < BATCH ? left : BATCH;
    for (size_t i = 0; i < count; i++) {
        hashes[i] = hash_at(keys, first + i);
        __builtin_prefetch(&index->slots[home_slot(index, hashes[i])]);
    }
    return count;
}

td_status td_index_build(td_index *index, const td_tensor *keys, int64_t *repeated, td_arena *arena, td_error *err) {
    size_t total = td_tensor_count(keys);
    if (total >= UINT32_MAX) return td_fail(err, TD_ERR_TOO_LARGE, NULL, "%zu keys are too many to index", total);
    TD_TRY(td_arena_spend(arena, td_text_bytes(keys), err));
    *index = (td_index){.keys = *keys, .capacity = total + total * 2 / 3 + 8};
    index->slots = td_arena_zeroed(arena, index->capacity, sizeof *index->slots, err);
    if (!index->slots) return td_failure(err);

    *repeated = -1;
    uint64_t hashes[BATCH];
    for (size_t first = 0; first < total; first += BATCH)
        for (size_t i = 0, count = hash_batch(index, keys, first, hashes); i < count; i++) {
            size_t home = home_slot(index, hashes[i]), slot = probe(index, home, hashes[i], keys, first + i);
            if (index->slots[slot]) {
                *repeated = (int64_t)(first + i);
                return TD_OK;
            }
            if ((slot >= home ? slot - home : slot + index->capacity - home) > LONGEST_PROBE)
                return td_fail(err, TD_ERR_VALUE, NULL, "too many keys have the same hash to be indexed");
            index->slots[slot] = hashes[i] << 32 | (first + i + 1);
        }
    return TD_OK;
}

td_status td_index_build_names(td_index *index, td_string *names, size_t count, int64_t *repeated, td_arena *arena,
                               td_error *err) {
    td_tensor keys = {.dtype = TD_STRING, .rank = 1, .shape = {(int64_t)count}, .data = names};
    return td_index_build(index, &keys, repeated, arena, err);
}

int64_t td_index_find(const td_index *index, td_string key) {
    td_tensor keys = {.dtype = TD_STRING, .data = &key};
    uint64_t hash = hash_at(&keys, 0);
    return position_in(index, probe(index, home_slot(index, hash), hash, &keys, 0));
}

void td_index_find_all(const td_index *index, const td_tensor *keys, int64_t *positions) {
    size_t total = td_tensor_count(keys), width = td_dtype_size(index->keys.dtype), slots[BATCH];
    uint64_t hashes[BATCH];
    /* A look-up misses the cache at its slot, its key and the key's text; each pass prefetches for the next. */
    for (size_t first = 0; first < total; first += BATCH) {
        size_t count = hash_batch(index, keys, first, hashes);
        for (size_t i = 0; i < count; i++) {
            slots[i] = skip_other_tags(index, home_slot(index, hashes[i]), hashes[i]);
            int64_t position = position_in(index, slots[i]);
            if (position >= 0) __builtin_prefetch((const char *)index->keys.data + (size_t)position * width);
        }
        for (size_t i = 0; i < count && keys->dtype == TD_STRING; i++) {
            int64_t position = position_in(index, slots[i]);
            if (position >= 0) __builtin_prefetch(strings_of(&index->keys)[position].bytes);
        }
        for (size_t i = 0; i < count; i++)
            positions[first + i] = position_in(index, probe(index, slots[i], hashes[i], keys, first + i));
    }
}

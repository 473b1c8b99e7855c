#include "core/op/sentinel.h"
#include "core/op/tiles.h"
#include "core/ops/categorical/catboost_hash.h"
#include "core/ops/categorical/keys.h"
#include "core/ops/categorical/modulus.h"

#include <endian.h>

enum { X };
enum { NUM_BUCKETS, HASH, SEED, MASK_VALUE };
enum { FARMHASH, MURMUR3, CATBOOST };

static const char *const hashes[] = {"farmhash", "murmur3", "catboost", NULL};

static td_status hash_bucket_infer(td_call *call) {
    call->out->dtype = TD_INT64;
    if (call->args[HASH].integer != MURMUR3 && call->args[SEED].integer)
        return td_fail_arg(call, SEED, TD_ERR_ARG, "%s takes no seed; a seed goes with hash \"murmur3\"",
                           hashes[call->args[HASH].integer]);
    return TD_OK;
}

/* The mask, or NULL if it has no bucket of its own. */
static const td_tensor *mask_of(const td_call *call) {
    const td_arg *mask = &call->args[MASK_VALUE];
    return mask->given && call->args[NUM_BUCKETS].integer > 1 ? &mask->tensor : NULL;
}

/* Each function from here on writes the ids of one tile. */

static void farmhash_keys(td_call *call, td_modulus buckets, td_tile tile) {
    const td_tensor x = *call->in[X];
    uint64_t *ids = call->out->data;
    if (x.dtype == TD_STRING)
        td_fingerprint_all(ids + tile.first, (const td_string *)x.data + tile.first, tile.end - tile.first);
    else
        for (size_t i = tile.first; i < tile.end; i++) ids[i] = td_key_fingerprint(&x, i);
    for (size_t i = tile.first; i < tile.end; i++) ids[i] = (uint64_t)td_remainder(ids[i], buckets);
}

static void catboost_keys(td_call *call, td_modulus buckets, td_tile tile) {
    const td_tensor x = *call->in[X];
    int64_t *ids = call->out->data;
    char room[TD_NUMBER_ROOM];
    for (size_t i = tile.first; i < tile.end; i++)
        ids[i] = td_remainder(td_catboost_hash(td_key_text(&x, i, room)), buckets);
}

static void murmur_strings(td_call *call, td_modulus buckets, td_tile tile) {
    const td_string *strings = call->in[X]->data;
    uint32_t seed = (uint32_t)call->args[SEED].integer;
    int64_t *ids = call->out->data;
    for (size_t i = tile.first; i < tile.end; i++) ids[i] = td_remainder(td_murmur3(strings[i], seed), buckets);
}

static td_status murmur_integers(td_call *call, td_modulus buckets, td_tile tile) {
    const td_tensor x = *call->in[X], *mask = mask_of(call);
    uint32_t seed = (uint32_t)call->args[SEED].integer;
    int64_t *ids = call->out->data;
    for (size_t i = tile.first; i < tile.end; i++) {
        int64_t key = td_index_at(&x, i);
        bool fits = key >= INT32_MIN && key <= INT32_MAX;
        if (!fits && !(mask && td_element_is(&x, i, mask)))
            return td_fail_element(call, X, i, "is beyond int32, and murmur3 hashes an integer as 4 bytes");
        uint32_t bytes = htole32((uint32_t)key);
        ids[i] = td_remainder(td_murmur3((td_string){(const char *)&bytes, sizeof bytes}, seed), buckets);
    }
    return TD_OK;
}

static td_status bucket_keys(td_call *call, td_tile tile) {
    const td_tensor x = *call->in[X], *mask = mask_of(call);
    int64_t *ids = call->out->data, num_buckets = call->args[NUM_BUCKETS].integer;
    td_modulus buckets = td_modulus_of(mask ? num_buckets - 1 : num_buckets);
    if (call->args[HASH].integer == FARMHASH)
        farmhash_keys(call, buckets, tile);
    else if (call->args[HASH].integer == CATBOOST)
        catboost_keys(call, buckets, tile);
    else if (x.dtype == TD_STRING)
        murmur_strings(call, buckets, tile);
    else
        TD_TRY(murmur_integers(call, buckets, tile));
    if (mask)
        for (size_t i = tile.first; i < tile.end; i++) ids[i] = td_element_is(&x, i, mask) ? 0 : ids[i] + 1;
    return TD_OK;
}

static td_status hash_bucket_run(td_call *call) {
    TD_TRY(td_call_alloc_like(call, call->in[X]));
    TD_FOR_TILES_OF(tile, call->in[X], call) {
        TD_TRY(bucket_keys(call, tile));
    }
    return TD_OK;
}

const td_op td_op_hash_bucket = {
    .name = "HashBucket",
    .summary = "Hashes strings or integers into a fixed number of buckets.",
    .details = "The unsigned hash modulo `num_buckets`. `farmhash` and `catboost` hash an integer as its decimal text; "
               "`murmur3` as 4 little-endian bytes, so one beyond int32 is an error. With `mask_value` and more than "
               "one bucket, the mask gives 0 and any other key `1 + hash % (num_buckets - 1)`. Cast floats to int64 "
               "first. A ragged input keeps its lengths.",
    .reference = "`tf.strings.to_hash_bucket_fast` and Keras `Hashing` without `salt`; with `murmur3`, scikit-learn's "
                 "`murmurhash3_32(positive=True)`; with `catboost` and 2^32 buckets, CatBoost's hash of a category.",
    .example = "{\"args\":{\"num_buckets\":1000},\"inputs\":{\"x\":[\"a\",\"hello\",\"\"]}}",
    .inputs = (const td_input_spec[]){{"x", "The keys.", TD_KEYS, TD_IN_RAGGED}, {0}},
    .args =
        (const td_arg_spec[]){
            {"num_buckets", "How many buckets there are.", TD_ARG_INTEGER, TD_ARG_REQUIRED, .min = 1, .max = INT64_MAX},
            {"hash", "FarmHash Fingerprint64, 32-bit MurmurHash3, or the low 32 bits of CityHash64 1.0.", TD_ARG_CHOICE,
             .choices = hashes},
            {"seed", "For `murmur3` only.", TD_ARG_INTEGER, .max = UINT32_MAX},
            {"mask_value", "The key that has bucket 0 to itself.", TD_ARG_ELEMENT, TD_ARG_OPTIONAL},
            {0}},
    .outputs = (const td_output_spec[]){{"output", "int64 buckets, shaped like `x`."}, {0}},
    .cost = 12,
    .rows = {TD_ROWS_APART},
    .infer = hash_bucket_infer,
    .run = hash_bucket_run,
};

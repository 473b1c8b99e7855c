#include "core/ops/categorical/lookup.h"

#include "core/op/sentinel.h"
#include "core/op/tiles.h"
#include "core/ops/categorical/keys.h"
#include "core/ops/categorical/modulus.h"
#include "core/ops/categorical/vocabulary_review.h"

enum { X, VOCABULARY };
enum { NUM_OOV, OOV_POSITION, OOV_METHOD, MASK_VALUE, DEFAULT_VALUE };
enum { FIRST, LAST };
enum { FLOORMOD, FARMHASH };
enum { ANY_KEYS = TD_KEYS | TD_FLOATS | TD_BOOLS };

static td_status check_mask_is_absent(td_call *call) {
    if (!call->args[MASK_VALUE].given) return TD_OK;
    int64_t position;
    td_index_find_all(call->index, &call->args[MASK_VALUE].tensor, &position);
    if (position < 0) return TD_OK;
    return td_fail_element(call, VOCABULARY, (size_t)position,
                           "is the mask_value, which the vocabulary must leave out");
}

static td_status lookup_infer(td_call *call) {
    const td_tensor *x = call->in[X], *vocabulary = call->in[VOCABULARY];
    const td_arg *args = call->args;
    call->out->dtype = TD_INT64;
    if ((x->dtype == TD_STRING) != (vocabulary->dtype == TD_STRING))
        return td_fail_input(call, X, TD_ERR_DTYPE, "x is %s but vocabulary is %s; both must be strings, or neither",
                             td_dtype_name(x->dtype), td_dtype_name(vocabulary->dtype));
    if (args[NUM_OOV].integer > 1 && !td_dtype_in(x->dtype, TD_KEYS))
        return td_fail_arg(call, NUM_OOV, TD_ERR_ARG,
                           "num_oov must be 0 or 1, as x is %s; only strings and integers are spread over several ids",
                           td_dtype_name(x->dtype));
    if (args[MASK_VALUE].given && args[OOV_POSITION].integer == LAST)
        return td_fail_arg(call, MASK_VALUE, TD_ERR_ARG, "mask_value needs oov_position \"first\"");
    if (args[DEFAULT_VALUE].given && args[NUM_OOV].integer)
        return td_fail_arg(call, DEFAULT_VALUE, TD_ERR_ARG, "default_value needs num_oov 0, or it would never be used");
    return call->index ? check_mask_is_absent(call) : TD_OK;
}

/* Which of the out-of-vocabulary buckets the key x[i] takes. */
static int64_t oov_bucket(const td_tensor *x, size_t i, bool hashed, td_modulus buckets) {
    if (buckets.divisor == 1) return 0;
    if (hashed) return td_remainder(td_key_fingerprint(x, i), buckets);
    int64_t key = td_integer_at(x, i);
    if (key >= 0 || x->dtype == TD_UINT64) return td_remainder((uint64_t)key, buckets);
    /* A floored remainder counts down from the last bucket as the key falls from -1, and ~key is how far it fell. */
    return (int64_t)buckets.divisor - 1 - td_remainder(~(uint64_t)key, buckets);
}

typedef struct {
    int64_t first_known, first_oov;
} id_layout;

static id_layout lay_out_ids(const td_call *call) {
    const td_arg *args = call->args;
    if (args[OOV_POSITION].integer == LAST)
        return (id_layout){.first_known = 0, .first_oov = call->in[VOCABULARY]->shape[0]};
    int64_t mask_ids = args[MASK_VALUE].given ? 1 : 0;
    return (id_layout){.first_known = mask_ids + args[NUM_OOV].integer, .first_oov = mask_ids};
}

/* Hits and misses come at random, so neither has a branch: the sign of a position, spread over the word, is a mask of
 * all bits for a miss and of none for a hit. Returns the misses. */
static uint64_t ids_with_one_unknown(int64_t *ids, td_tile tile, int64_t first_known, int64_t unknown) {
    uint64_t misses = 0;
    for (size_t i = tile.first; i < tile.end; i++) {
        int64_t missed = ids[i] >> 63;
        ids[i] = (unknown & missed) | ((ids[i] + first_known) & ~missed);
        misses += (uint64_t)missed & 1;
    }
    return misses;
}

td_status td_lookup_refuse_key(td_call *call, size_t i) {
    return td_fail_element(call, X, i, "is not in the vocabulary, and num_oov is 0 with no default_value");
}

bool td_is_strict_lookup(const td_call *call) {
    return call->op == &td_op_lookup && call->index && !call->args[NUM_OOV].integer && !call->args[DEFAULT_VALUE].given;
}

void td_lookup_relax(td_call *call, td_arg room[TD_LOOKUP_ARGS]) {
    _Static_assert(DEFAULT_VALUE + 1 == TD_LOOKUP_ARGS, "every argument is copied");
    memcpy(room, call->args, TD_LOOKUP_ARGS * sizeof *room);
    room[DEFAULT_VALUE].given = true;
    room[DEFAULT_VALUE].integer = -1;
    call->args = room;
}

/* Turns one tile of the output from positions in the vocabulary, or -1, into ids. */
static td_status positions_to_ids(td_call *call, td_tile tile) {
    const td_tensor x = *call->in[X];
    const td_arg *args = call->args;
    int64_t *ids = call->out->data, num_oov = args[NUM_OOV].integer;
    bool masked = args[MASK_VALUE].given;
    bool hashed = x.dtype == TD_STRING || args[OOV_METHOD].integer == FARMHASH;
    id_layout layout = lay_out_ids(call);
    if (!masked && (num_oov == 1 || args[DEFAULT_VALUE].given)) {
        int64_t unknown = num_oov == 1 ? layout.first_oov : args[DEFAULT_VALUE].integer;
        call->misses += ids_with_one_unknown(ids, tile, layout.first_known, unknown);
        return TD_OK;
    }
    td_modulus buckets = td_modulus_of(num_oov > 0 ? num_oov : 1);
    uint64_t misses = 0;
    for (size_t i = tile.first; i < tile.end; i++) {
        if (ids[i] >= 0) {
            ids[i] += layout.first_known;
        } else if (masked && td_element_is(&x, i, &args[MASK_VALUE].tensor)) {
            ids[i] = 0;
        } else if (num_oov > 0) {
            ids[i] = layout.first_oov + oov_bucket(&x, i, hashed, buckets);
            misses++;
        } else if (args[DEFAULT_VALUE].given) {
            ids[i] = args[DEFAULT_VALUE].integer;
            misses++;
        } else {
            return td_lookup_refuse_key(call, i);
        }
    }
    call->misses += misses;
    return TD_OK;
}

static td_status lookup_run(td_call *call) {
    const td_tensor *x = call->in[X];
    TD_TRY(check_mask_is_absent(call));
    TD_TRY(td_call_alloc_like(call, x));
    int64_t *ids = call->out->data;
    TD_FOR_TILES_OF(tile, x, call) {
        td_tensor keys = {.dtype = x->dtype, .rank = 1, .shape = {(int64_t)(tile.end - tile.first)}};
        keys.data = (char *)x->data + tile.first * td_dtype_size(x->dtype);
        td_index_find_all(call->index, &keys, ids + tile.first);
        TD_TRY(positions_to_ids(call, tile));
    }
    return TD_OK;
}

static uint64_t count_ids(const int64_t *ids, size_t count, size_t stride, int64_t first, int64_t span) {
    uint64_t found = 0;
    for (size_t i = 0; i < count; i++) found += (uint64_t)ids[i * stride] - (uint64_t)first < (uint64_t)span;
    return found;
}

/* For a default_value that is also a known key's id, or the mask's, so that an id does not show a miss. */
static uint64_t count_unknown_keys(const td_call *call, const td_tensor *x, const int64_t *ids, size_t first,
                                   size_t stride) {
    const td_arg *mask = &call->args[MASK_VALUE];
    uint64_t found = 0;
    for (size_t i = first, count = td_tensor_count(x); i < count; i += stride) {
        if (ids[i] != call->args[DEFAULT_VALUE].integer) continue;
        td_tensor key = {.dtype = x->dtype, .data = (char *)x->data + i * td_dtype_size(x->dtype)};
        int64_t position;
        td_index_find_all(call->index, &key, &position);
        found += position < 0 && !(mask->given && td_element_is(x, i, &mask->tensor));
    }
    return found;
}

void td_lookup_count_by_column(const td_call *call, const td_tensor *x, const int64_t *ids,
                               const size_t *counter_of_column, size_t width, uint64_t *counts) {
    id_layout layout = lay_out_ids(call);
    int64_t num_oov = call->args[NUM_OOV].integer;
    int64_t first = num_oov ? layout.first_oov : call->args[DEFAULT_VALUE].integer;
    bool is_shared = !num_oov && first >= 0 && first < layout.first_known + call->in[VOCABULARY]->shape[0];
    size_t inner = td_extent(x, 2, x->rank), row = width * inner, rows = td_tensor_count(x) / row;
    for (size_t i = 0; i < row; i++)
        counts[counter_of_column[i / inner]] += is_shared ? count_unknown_keys(call, x, ids, i, row)
                                                          : count_ids(ids + i, rows, row, first, num_oov ? num_oov : 1);
}

static td_status lookup_review(td_review *review) {
    return td_review_vocabulary(review, VOCABULARY, review->call->args[NUM_OOV].integer > 0);
}

const td_op td_op_lookup = {
    .name = "Lookup",
    .summary = "Turns strings, numbers or bools into ids by their position in a vocabulary.",
    .details =
        "Ids run mask, out-of-vocabulary (OOV) buckets, vocabulary; or with `oov_position` `last`, vocabulary and "
        "then OOV buckets, with no mask. An unknown string takes bucket `Fingerprint64 % num_oov`. With `num_oov` 0 "
        "an unknown key gives `default_value`, or else is an error. Leave the mask and `[UNK]` out of the "
        "vocabulary: a duplicate or the mask in it is an error, and `[UNK]` is a word like any other. Numbers "
        "match by value, whatever their dtypes: -0.0 is 0.0, and NaN is a key like any other. With float or "
        "bool keys, `num_oov` is at most 1. Bare numbers are integers if all are whole. A stored "
        "pipeline indexes its vocabulary once. A ragged input keeps its lengths.",
    .reference =
        "Keras `StringLookup` and `IntegerLookup`. With `last`, `StaticVocabularyTable`, tf.Transform's table (for "
        "integers, with `farmhash`). With `num_oov` 0, `StaticHashTable`. For floats, scikit-learn's `OrdinalEncoder`.",
    .example = "{\"inputs\":{\"x\":[\"dog\",\"emu\",\"cat\"],\"vocabulary\":[\"cat\",\"dog\"]}}",
    .inputs = (const td_input_spec[]){{"x", "The keys.", ANY_KEYS, TD_IN_RAGGED | TD_IN_PARTNER},
                                      {"vocabulary", "Distinct keys, in the order of their ids.", ANY_KEYS,
                                       TD_IN_INDEXED | TD_IN_FRACTIONS | TD_IN_PARTNER | TD_IN_LIST, TD_RANK(1)},
                                      {0}},
    .args =
        (const td_arg_spec[]){
            {"num_oov", "How many ids unknown keys share.", TD_ARG_INTEGER, .fallback = 1, .max = INT64_MAX / 2},
            {"oov_position", "Whether those ids come before the vocabulary or after it.", TD_ARG_CHOICE,
             .choices = (const char *const[]){"first", "last", NULL}},
            {"oov_method", "An unknown integer picks its bucket by its value, or by the hash of its decimal text.",
             TD_ARG_CHOICE, .choices = (const char *const[]){"floormod", "farmhash", NULL}},
            {"mask_value", "The key that has id 0.", TD_ARG_ELEMENT, TD_ARG_OPTIONAL},
            {"default_value", "The id of an unknown key, with `num_oov` 0 only.", TD_ARG_INTEGER, TD_ARG_OPTIONAL},
            {0}},
    .outputs = (const td_output_spec[]){{"output", "int64 ids, shaped like `x`."}, {0}},
    .cost = 20,
    .rows = {TD_ROWS_APART},
    .infer = lookup_infer,
    .review = lookup_review,
    .run = lookup_run,
};

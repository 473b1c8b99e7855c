#include "core/op/track.h"
#include "core/ops/categorical/bags.h"
#include "core/ops/categorical/keys.h"
#include "core/ops/categorical/modulus.h"

#include <inttypes.h>

enum { NUM_FEATURES, ALTERNATE_SIGN };
enum { KEY_NS = 20 };

static td_status feature_hash_infer(td_call *call) {
    return td_bags_infer(call, TD_FLOAT64, call->args[NUM_FEATURES].integer);
}

/* *row is a bag that starts no later than the tile. */
static void add_keys(const td_call *call, const td_bags *bags, td_tile tile, size_t *row) {
    const td_string *keys = bags->keys.data;
    const double *weights = bags->weights;
    /* Indexed by a hash's sign bit, on which a branch would guess wrong half the time. */
    const double signs[] = {1, call->args[ALTERNATE_SIGN].integer ? -1 : 1};
    td_modulus columns = td_modulus_of(call->args[NUM_FEATURES].integer);
    for (size_t i = tile.first; i < tile.end;) {
        size_t end = td_bag_end(bags, i, tile.end, row);
        double *sums = (double *)((char *)call->out->data + *row * bags->pitch);
        for (; i < end; i++) {
            uint32_t hash = td_murmur3(keys[i], 0);
            int64_t column = td_remainder((uint64_t)imaxabs((int32_t)hash), columns);
            double weight = weights ? weights[i] : 1;
            sums[column] += signs[hash >> 31] * weight;
        }
    }
}

static td_status feature_hash_run(td_call *call) {
    td_bags bags;
    TD_TRY(td_call_charge(call, td_tensor_count(call->in[TD_BAG_KEYS]), KEY_NS));
    TD_TRY(td_bags_open(call, NULL, call->args[NUM_FEATURES].integer, &bags));
    size_t row = 0;
    TD_FOR_TILES_OF(tile, &bags.keys, call) {
        add_keys(call, &bags, tile, &row);
    }
    return TD_OK;
}

const td_op td_op_feature_hash = {
    .name = "FeatureHash",
    .summary = "Turns the strings of each row into one vector, by the hashing trick.",
    .details = "With `h` the signed MurmurHash3 of a string, its weight is added to column `abs(h) % num_features`, "
               "negated if `h` is negative and `alternate_sign` is set. A flat list is refused, since it could be one "
               "row or many.",
    .reference = "scikit-learn `FeatureHasher`, as a dense array. Weights that share a column are added left to right; "
                 "SciPy may take three or more in another order, which can change the last bits.",
    .example = "{\"args\":{\"num_features\":4},\"inputs\":{\"x\":[[\"cat\",\"dog\",\"cat\"],[\"bird\"]]}}",
    .inputs = (const td_input_spec[]){{"x", "Ragged or `[B,K]`.", TD_ONLY(TD_STRING), TD_IN_RAGGED},
                                      {"weights", "One for each string; 1 if absent.", TD_NUMBERS,
                                       TD_IN_OPTIONAL | TD_IN_RAGGED},
                                      {0}},
    .args = (const td_arg_spec[]){{"num_features", "How many columns there are.", TD_ARG_INTEGER, TD_ARG_REQUIRED,
                                   .min = 1, .max = INT64_MAX},
                                  {"alternate_sign", "Whether the sign of the hash applies to the weight.", TD_ARG_FLAG,
                                   .fallback = 1},
                                  {0}},
    .outputs = (const td_output_spec[]){{"output", "float64 `[B,num_features]`."}, {0}},
    .rows = {TD_ROWS_CHECKED, td_track_rows},
    .infer = feature_hash_infer,
    .run = feature_hash_run,
};

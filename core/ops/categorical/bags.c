/* FeatureHash and MultiHot: each turns a row's bag of keys, with optional weights, into one vector. */
#include "core/op/convert.h"
#include "core/ops/categorical/keys.h"
#include "core/ops/categorical/modulus.h"
#include "core/ops/sequence/sequences.h"

#include <inttypes.h>

enum { X, WEIGHTS };
enum { NUM_FEATURES, ALTERNATE_SIGN };
enum { DEPTH, MODE };
enum { BINARY, COUNT };

static td_status check_flat_rows(td_call *call, size_t input, int rank) {
    if (rank <= 1) return TD_OK;
    return td_fail_input(call, input, TD_ERR_SHAPE, "%s has rank %d, but must have one flat list a row",
                         td_op_input_name(call->op, input).text, rank + 1);
}

static td_status infer_bags(td_call *call, td_dtype dtype) {
    for (size_t input = X; input <= WEIGHTS && call->in[input]; input++) {
        int rank;
        TD_TRY(td_infer_sequences(call, input, &rank));
        TD_TRY(check_flat_rows(call, input, rank));
    }
    *call->out = (td_tensor){.dtype = dtype, .rank = 2};
    return TD_OK;
}

static td_status check_weights(td_call *call, const td_tensor *x) {
    td_tensor weights;
    TD_TRY(td_call_sequences(call, WEIGHTS, &weights));
    TD_TRY(check_flat_rows(call, WEIGHTS, weights.rank));
    if (weights.batch != x->batch)
        return td_fail_input(call, WEIGHTS, TD_ERR_SHAPE, "weights has %" PRId64 " rows but x has %" PRId64,
                             weights.batch, x->batch);
    for (int64_t row = 0; row < x->batch; row++)
        if (td_sequence_length(&weights, row) != td_sequence_length(x, row))
            return td_fail_input(call, WEIGHTS, TD_ERR_SHAPE,
                                 "row %" PRId64 " has %" PRId64 " weights but %" PRId64 " items in x", row,
                                 td_sequence_length(&weights, row), td_sequence_length(x, row));
    return TD_OK;
}

/* Reads x as sequences and the weights in the output's dtype, and allocates the output as zeros. */
static td_status open_bags(td_call *call, int64_t width, td_tensor *x, td_tensor *weights) {
    td_tensor *out = call->out;
    TD_TRY(td_call_sequences(call, X, x));
    TD_TRY(check_flat_rows(call, X, x->rank));
    if (call->in[WEIGHTS]) {
        TD_TRY(check_weights(call, x));
        TD_TRY(td_call_convert(call, WEIGHTS, out->dtype, weights));
    }
    *out = (td_tensor){.dtype = out->dtype, .rank = 2, .shape = {x->batch, width}};
    TD_TRY(td_call_alloc(call, out));
    memset(out->data, 0, td_tensor_bytes(out));
    return TD_OK;
}

static td_status feature_hash_infer(td_call *call) {
    return infer_bags(call, TD_FLOAT64);
}

static td_status feature_hash_run(td_call *call) {
    int64_t width = call->args[NUM_FEATURES].integer;
    td_tensor x, converted = {0};
    TD_TRY(open_bags(call, width, &x, &converted));
    const td_string *keys = x.data;
    const double *weights = converted.data, signs[] = {1, call->args[ALTERNATE_SIGN].integer ? -1 : 1};
    td_modulus columns = td_modulus_of(width);
    double *sums = call->out->data;
    for (int64_t row = 0; row < x.batch; row++, sums += width)
        for (int64_t i = x.offsets[row]; i < x.offsets[row + 1]; i++) {
            int64_t hash = (int32_t)td_murmur3(keys[i], 0);
            sums[td_remainder((uint64_t)imaxabs(hash), columns)] += signs[hash < 0] * (weights ? weights[i] : 1);
        }
    return TD_OK;
}

static td_status multi_hot_infer(td_call *call) {
    if (call->in[WEIGHTS] && call->args[MODE].integer != COUNT)
        return td_fail_input(call, WEIGHTS, TD_ERR_ARG, "weights need mode \"count\"");
    return infer_bags(call, TD_FLOAT32);
}

static td_status multi_hot_run(td_call *call) {
    int64_t depth = call->args[DEPTH].integer;
    td_tensor x, converted = {0};
    TD_TRY(open_bags(call, depth, &x, &converted));
    const float *weights = converted.data;
    bool binary = call->args[MODE].integer == BINARY;
    float *counts = call->out->data;
    for (int64_t row = 0; row < x.batch; row++, counts += depth)
        for (int64_t i = x.offsets[row]; i < x.offsets[row + 1]; i++) {
            int64_t id = td_index_at(&x, (size_t)i);
            if (id < 0) return td_fail_element(call, X, (size_t)i, "is a negative id");
            if (id < depth) counts[id] = binary ? 1 : counts[id] + (weights ? weights[i] : 1);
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
    .infer = feature_hash_infer,
    .run = feature_hash_run,
};

const td_op td_op_multi_hot = {
    .name = "MultiHot",
    .summary = "Marks or counts the ids of each row in one vector.",
    .details = "An id of `depth` or more is ignored, and a negative one is an error. A flat list is refused, since it "
               "could be one row or many: Reshape it to `[-1,1]` for one id a row.",
    .reference = "Keras `CategoryEncoding` with `multi_hot` or `count`. Weights are added left to right in float32.",
    .example = "{\"args\":{\"depth\":4},\"inputs\":{\"x\":[[0,2,2],[3],[]]}}",
    .inputs = (const td_input_spec[]){{"x", "Ids, ragged or `[B,K]`.", TD_INTEGERS, TD_IN_RAGGED},
                                      {"weights", "One for each id, with mode `count` only; 1 if absent.", TD_NUMBERS,
                                       TD_IN_OPTIONAL | TD_IN_RAGGED},
                                      {0}},
    .args = (const td_arg_spec[]){{"depth", "How many columns there are.", TD_ARG_INTEGER, TD_ARG_REQUIRED, .min = 1,
                                   .max = INT64_MAX},
                                  {"mode", "Whether a column holds 1, or the sum of its weights.", TD_ARG_CHOICE,
                                   .choices = (const char *const[]){"binary", "count", NULL}},
                                  {0}},
    .outputs = (const td_output_spec[]){{"output", "float32 `[B,depth]`."}, {0}},
    .infer = multi_hot_infer,
    .run = multi_hot_run,
};

#include "core/ops/categorical/bags.h"

enum { DEPTH, MODE };
enum { BINARY, COUNT };
enum { ID_NS = 3 };

static td_status multi_hot_infer(td_call *call) {
    if (call->in[TD_BAG_WEIGHTS] && call->args[MODE].integer != COUNT)
        return td_fail_input(call, TD_BAG_WEIGHTS, TD_ERR_ARG, "weights need mode \"count\"");
    return td_bags_infer(call, TD_FLOAT32, call->args[DEPTH].integer);
}

/* *row is a bag that starts no later than the tile. */
static td_status add_ids(td_call *call, const td_bags *bags, td_tile tile, size_t *row) {
    const td_tensor ids = bags->keys;
    const float *weights = bags->weights;
    int64_t depth = call->args[DEPTH].integer;
    bool binary = call->args[MODE].integer == BINARY;
    for (size_t i = tile.first; i < tile.end;) {
        size_t end = td_bag_end(bags, i, tile.end, row);
        float *counts = (float *)call->out->data + *row * (size_t)depth;
        for (; i < end; i++) {
            int64_t id = td_index_at(&ids, i);
            if (id < 0) return td_fail_element(call, TD_BAG_KEYS, i, "is a negative id");
            if (id >= depth) continue;
            if (binary)
                counts[id] = 1;
            else
                counts[id] += weights ? weights[i] : 1;
        }
    }
    return TD_OK;
}

static td_status multi_hot_run(td_call *call) {
    td_bags bags;
    TD_TRY(td_call_charge(call, td_tensor_count(call->in[TD_BAG_KEYS]), ID_NS));
    TD_TRY(td_bags_open(call, call->args[DEPTH].integer, &bags));
    size_t row = 0;
    TD_FOR_TILES_OF(tile, &bags.keys, call) {
        TD_TRY(add_ids(call, &bags, tile, &row));
    }
    return TD_OK;
}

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

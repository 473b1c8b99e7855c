#include "core/ops/categorical/bags.h"

enum { DEPTH, MODE };
enum { BINARY, COUNT };

static td_status multi_hot_infer(td_call *call) {
    if (call->in[TD_BAG_WEIGHTS] && call->args[MODE].integer != COUNT)
        return td_fail_input(call, TD_BAG_WEIGHTS, TD_ERR_ARG, "weights need mode \"count\"");
    return td_bags_infer(call, TD_FLOAT32);
}

static td_status multi_hot_run(td_call *call) {
    int64_t depth = call->args[DEPTH].integer;
    td_bags bags;
    TD_TRY(td_bags_open(call, depth, &bags));
    const td_tensor ids = bags.keys;
    const float *weights = bags.weights;
    bool binary = call->args[MODE].integer == BINARY;
    float *counts = call->out->data;
    for (int64_t row = 0; row < ids.batch; row++, counts += depth)
        for (int64_t i = ids.offsets[row]; i < ids.offsets[row + 1]; i++) {
            int64_t id = td_index_at(&ids, (size_t)i);
            if (id < 0) return td_fail_element(call, TD_BAG_KEYS, (size_t)i, "is a negative id");
            if (id >= depth) continue;
            if (binary)
                counts[id] = 1;
            else
                counts[id] += weights ? weights[i] : 1;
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

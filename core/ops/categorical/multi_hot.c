#include "core/op/convert.h"
#include "core/op/track.h"
#include "core/ops/categorical/bags.h"

enum { DEPTH, MODE };
enum { BINARY, COUNT };
enum { ID_NS = 3 };

static td_status multi_hot_infer(td_call *call) {
    if (call->in[TD_BAG_WEIGHTS] && call->args[MODE].integer != COUNT)
        return td_fail_input(call, TD_BAG_WEIGHTS, TD_ERR_ARG, "weights need mode \"count\"");
    return td_bags_infer(call, TD_FLOAT32, call->args[DEPTH].integer);
}

static td_marks multi_hot_marks(const td_call *call) {
    return call->args[MODE].integer == BINARY ? TD_MARKS_ONES : TD_MARKS_VALUES;
}

/* *row is a bag that starts no later than the tile. An id sets its column to `one`, which has `size` bytes; or if that
 * is NULL, adds to its count. */
TD_INLINE td_status add_ids(td_call *call, const td_bags *bags, td_tile tile, size_t *row, const void *one,
                            size_t size) {
    const td_tensor ids = bags->keys;
    const float *weights = bags->weights;
    int64_t depth = call->args[DEPTH].integer;
    for (size_t i = tile.first; i < tile.end;) {
        size_t end = td_bag_end(bags, i, tile.end, row);
        char *columns = (char *)call->out->data + *row * bags->pitch;
        for (; i < end; i++) {
            int64_t id = ids.dtype == TD_INT64 ? ((const int64_t *)ids.data)[i] : td_index_at(&ids, i);
            if (id < 0) return td_fail_element(call, TD_BAG_KEYS, i, "is a negative id");
            if (id >= depth) continue;
            if (one)
                memcpy(columns + (size_t)id * size, one, size);
            else
                ((float *)columns)[id] += weights ? weights[i] : 1;
        }
    }
    return TD_OK;
}

/* The output has the dtype of a Cast, if the two are fused. */
static td_status set_ones(td_call *call, const td_bags *bags, td_tile tile, size_t *row) {
    const bool truth = true;
    uint64_t one;
    td_cast_loop(TD_BOOL, call->out->dtype)(&one, &truth, &truth, &truth, 1, false);
    switch (td_dtype_size(call->out->dtype)) {
    case 1: return add_ids(call, bags, tile, row, &one, 1);
    case 2: return add_ids(call, bags, tile, row, &one, 2);
    case 4: return add_ids(call, bags, tile, row, &one, 4);
    default: return add_ids(call, bags, tile, row, &one, 8);
    }
}

static td_status multi_hot_run_joined(td_call *call, const td_join *join) {
    td_bags bags;
    TD_TRY(td_call_charge(call, td_tensor_count(call->in[TD_BAG_KEYS]), ID_NS));
    TD_TRY(td_bags_open(call, join, call->args[DEPTH].integer, &bags));
    bool binary = call->args[MODE].integer == BINARY;
    size_t row = 0;
    TD_FOR_TILES_OF(tile, &bags.keys, call) {
        TD_TRY(binary ? set_ones(call, &bags, tile, &row) : add_ids(call, &bags, tile, &row, NULL, 0));
    }
    return TD_OK;
}

static td_status multi_hot_run(td_call *call) {
    return multi_hot_run_joined(call, NULL);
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
    .rows = {TD_ROWS_CHECKED, td_track_rows},
    .infer = multi_hot_infer,
    .marks = multi_hot_marks,
    .run = multi_hot_run,
    .run_joined = multi_hot_run_joined,
};

#include "core/ops/categorical/bags.h"
#include "core/op/sizes.h"

#include "core/op/convert.h"
#include "core/op/join.h"
#include "core/ops/sequence/sequences.h"

#include <inttypes.h>

static td_status check_flat_rows(td_call *call, size_t input, int rank) {
    if (rank <= 1) return TD_OK;
    return td_fail_input(call, input, TD_ERR_SHAPE, "%s has rank %d, but must have one flat list a row",
                         td_op_input_name(call->op, input).text, rank + 1);
}

td_status td_bags_infer(td_call *call, td_dtype dtype, int64_t width) {
    for (size_t input = TD_BAG_KEYS; input <= TD_BAG_WEIGHTS && call->in[input]; input++) {
        int rank;
        TD_TRY(td_infer_sequences(call, input, &rank));
        TD_TRY(check_flat_rows(call, input, rank));
    }
    *call->out =
        (td_tensor){.dtype = dtype, .rank = 2, .shape = {td_sequences_type(call->in[TD_BAG_KEYS]).batch, width}};
    return TD_OK;
}

static td_status check_weights(td_call *call, const td_tensor *x) {
    td_tensor weights;
    TD_TRY(td_call_sequences(call, TD_BAG_WEIGHTS, &weights));
    TD_TRY(check_flat_rows(call, TD_BAG_WEIGHTS, weights.rank));
    if (weights.batch != x->batch)
        return td_fail_input(call, TD_BAG_WEIGHTS, TD_ERR_SHAPE, "weights has %" PRId64 " rows but x has %" PRId64,
                             weights.batch, x->batch);
    for (int64_t row = 0; row < x->batch; row++)
        if (td_sequence_length(&weights, row) != td_sequence_length(x, row))
            return td_fail_row(call, TD_BAG_WEIGHTS, row, TD_ERR_SHAPE,
                               "weights has length %" PRId64 ", but x has length %" PRId64,
                               td_sequence_length(&weights, row), td_sequence_length(x, row));
    return TD_OK;
}

td_status td_bags_open(td_call *call, const td_join *join, int64_t width, td_bags *bags) {
    TD_TRY(td_call_sequences(call, TD_BAG_KEYS, &bags->keys));
    TD_TRY(check_flat_rows(call, TD_BAG_KEYS, bags->keys.rank));
    bags->weights = NULL;
    if (call->in[TD_BAG_WEIGHTS]) {
        td_tensor weights;
        TD_TRY(check_weights(call, &bags->keys));
        TD_TRY(td_call_convert(call, TD_BAG_WEIGHTS, call->out->dtype, &weights));
        bags->weights = weights.data;
    }
    return td_call_zeros(call, join, bags->keys.batch, width, &bags->pitch);
}

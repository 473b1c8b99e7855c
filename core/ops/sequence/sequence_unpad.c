#include "core/op/sentinel.h"
#include "core/op/sizes.h"
#include "core/op/track.h"
#include "core/ops/sequence/sequences.h"
#include "core/tensor/move.h"
#include "core/tensor/ragged_builder.h"

#include <inttypes.h>

enum { X, LENGTHS };
enum { PADDING_VALUE };
enum { COMPARE_NS = 4, ROW_NS = 10 };
enum { SHORT_ROW = 2048 }; /* bytes; a tile of such rows needs no poll inside it */

static td_status sequence_unpad_infer(td_call *call) {
    if (call->in[LENGTHS] && call->args[PADDING_VALUE].given)
        return td_fail_arg(call, PADDING_VALUE, TD_ERR_ARG, "give lengths or padding_value, but not both");
    *call->out = td_sequences_type(call->in[X]);
    return td_infer_sequences(call, X, &call->out->rank);
}

/* Drops trailing elements that are padding. An item stays whole if any of its elements is left. */
static td_status declare_rows_by_padding(td_call *call, const td_tensor *x, td_ragged_builder *rows) {
    const td_tensor *padding = &call->args[PADDING_VALUE].tensor;
    size_t item_elements = td_extent(x, 1, x->rank);
    TD_TRY(td_call_charge(call, td_tensor_count(x), COMPARE_NS));
    TD_FOR_TILES(tile, (size_t)x->batch, call) {
        for (size_t row = tile.first; row < tile.end; row++) {
            size_t first = (size_t)x->offsets[row] * item_elements, end = (size_t)x->offsets[row + 1] * item_elements;
            for (; end > first && td_element_is(x, end - 1, padding); end--)
                if (end % TD_TILE == 0) TD_TRY(td_call_poll(call));
            size_t items = end > first ? (end - first - 1) / item_elements + 1 : 0;
            td_ragged_declare_row(rows, items);
        }
    }
    return TD_OK;
}

static td_status declare_rows_by_lengths(td_call *call, const td_tensor *x, const td_tensor *lengths,
                                         td_ragged_builder *rows) {
    TD_FOR_TILES(tile, (size_t)x->batch, call) {
        for (int64_t row = (int64_t)tile.first; row < (int64_t)tile.end; row++) {
            int64_t length = td_index_at(lengths, (size_t)row), most = td_sequence_length(x, row);
            if (length < 0) length = 0;
            if (length > most) length = most;
            td_ragged_declare_row(rows, (uint64_t)length);
        }
    }
    return TD_OK;
}

/* Each row of the output is the start of that row of x. */
static td_status copy_kept_items(td_call *call, const td_tensor *x) {
    const int64_t *from = x->offsets, *to = call->out->offsets;
    const char *src = x->data;
    char *dst = call->out->data;
    size_t item_bytes = td_row_bytes(x);
    TD_FOR_TILES(tile, (size_t)x->batch, call) {
        for (size_t row = tile.first; row < tile.end; row++) {
            char *kept = dst + (size_t)to[row] * item_bytes;
            const char *whole = src + (size_t)from[row] * item_bytes;
            size_t size = (size_t)(to[row + 1] - to[row]) * item_bytes;
            if (size < SHORT_ROW)
                memcpy(kept, whole, size);
            else
                TD_TRY(td_move_bytes(kept, whole, size, call->arena, call->err));
        }
    }
    return TD_OK;
}

static td_status sequence_unpad_run(td_call *call) {
    const td_tensor *lengths = call->in[LENGTHS];
    td_tensor x, *out = call->out;
    TD_TRY(td_call_sequences(call, X, &x));
    if (lengths && lengths->shape[0] != x.batch)
        return td_fail_input(call, LENGTHS, TD_ERR_SHAPE, "lengths has %" PRId64 " values but x has %" PRId64 " rows",
                             lengths->shape[0], x.batch);
    *out = x;
    if (!lengths && !call->args[PADDING_VALUE].given) return TD_OK;

    td_ragged_builder rows;
    TD_TRY(td_call_charge(call, (uint64_t)x.batch, ROW_NS));
    TD_TRY(td_ragged_start_like(&rows, &x, call->arena, call->err));
    if (lengths)
        TD_TRY(declare_rows_by_lengths(call, &x, lengths, &rows));
    else
        TD_TRY(declare_rows_by_padding(call, &x, &rows));
    TD_TRY(td_ragged_allocate(&rows, out));
    return copy_kept_items(call, &x);
}

const td_op td_op_sequence_unpad = {
    .name = "SequenceUnpad",
    .summary = "Turns a padded batch back into sequences.",
    .details = "Give `lengths` or `padding_value`; with neither, every item is kept. Only trailing padding is removed, "
               "and an item of several elements is padding if all of them are. A ragged input is an error.",
    .reference = "`tf.RaggedTensor.from_tensor`, except that a `padding_value` of NaN matches NaN.",
    .example = "{\"inputs\":{\"x\":[[1,2,0],[3,0,0]],\"lengths\":[2,1]}}",
    .inputs = (const td_input_spec[]){{"x", "Dense `[B,T,...]`.", TD_ANY},
                                      {"lengths", "How many items each row keeps, clamped to 0..T.", TD_INTEGERS,
                                       TD_IN_OPTIONAL | TD_IN_LIST, TD_RANK(1)},
                                      {0}},
    .args =
        (const td_arg_spec[]){
            {"padding_value", "The value to remove from the end of each row.", TD_ARG_ELEMENT, TD_ARG_OPTIONAL}, {0}},
    .outputs = (const td_output_spec[]){{"output", "Ragged, in the dtype of `x`."}, {0}},
    .rows = {TD_ROWS_CHECKED, td_track_rows},
    .infer = sequence_unpad_infer,
    .run = sequence_unpad_run,
};

#include "core/numbers/single.h"
#include "core/op/op.h"
#include "core/tensor/text_builder.h"

static td_status as_string_infer(td_call *call) {
    call->out->dtype = TD_STRING;
    return TD_OK;
}

static td_status as_string_run(td_call *call) {
    const td_tensor *x = call->in[0];
    TD_TRY(td_call_alloc_like(call, x));
    td_string *results = call->out->data;
    td_text_builder text = td_text_builder_make(call->arena, call->err);
    size_t count = td_tensor_count(x);
    TD_FOR_TILES(tile, count, call) {
        for (size_t i = tile.first; i < tile.end; i++) {
            int64_t value = td_integer_at(x, i);
            TD_TRY(td_text_reserve(&text, TD_NUMBER_ROOM));
            td_text_advance_to(&text, x->dtype == TD_UINT64 ? td_format_uint64(text.at, (uint64_t)value)
                                                            : td_format_int64(text.at, value));
            results[i] = td_text_finish(&text);
        }
    }
    return TD_OK;
}

const td_op td_op_as_string = {
    .name = "AsString",
    .summary = "Writes each integer in decimal digits.",
    .details = "A negative one starts with `-`. A ragged input keeps its lengths.",
    .reference = "Python's `str` of an `int`.",
    .example = "{\"inputs\":{\"x\":[7,-120]}}",
    .inputs = (const td_input_spec[]){{"x", "The integers.", TD_INTEGERS, TD_IN_RAGGED}, {0}},
    .outputs = (const td_output_spec[]){{"output", "Strings, in the shape of `x`."}, {0}},
    .cost = 10,
    .rows = {TD_ROWS_APART},
    .infer = as_string_infer,
    .run = as_string_run,
};

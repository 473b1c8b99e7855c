#include "core/numbers/write.h"
#include "core/op/op.h"
#include "core/tensor/text_builder.h"

#include <math.h>

static td_status as_string_infer(td_call *call) {
    call->out->dtype = TD_STRING;
    return TD_OK;
}

enum { FLOAT_COST = 15, HALF_COST = 150 }; /* beyond an integer's */

/* Whether JSON has other text for it than NumPy: they differ in exponents, and in what is not finite. */
static inline bool differs_from_json(const td_tensor *x, size_t i) {
    if (x->dtype == TD_FLOAT16) return true;
    double magnitude = fabs(td_float_at(x, i));
    return !(magnitude >= 1e-4 && magnitude < (x->dtype == TD_FLOAT32 ? 1e6 : 1e16)) && magnitude != 0;
}

static char *write_float(char *out, const td_tensor *x, size_t i) {
    double value = td_float_at(x, i);
    if (x->dtype == TD_FLOAT64) return td_format_numpy_float64(out, value);
    return (x->dtype == TD_FLOAT32 ? td_format_numpy_float32 : td_format_numpy_float16)(out, (float)value);
}

/* JSON's writer is several times as fast as one number at a time. Its commas lie unused between the strings. */
static td_status write_as_json(td_call *call, td_text_builder *text, size_t first, size_t count) {
    const td_tensor *x = call->in[0];
    td_number_texts batch;
    td_write_numbers(&batch, x->dtype, (const char *)x->data + first * td_dtype_size(x->dtype), count,
                     &(td_separator){",", 1});
    TD_TRY(td_text_append(text, (td_string){batch.text, batch.starts[count]}));
    const char *copy = td_text_finish(text).bytes;
    td_string *results = (td_string *)call->out->data + first;
    for (size_t i = 0; i < count; i++) results[i] = td_span(copy + batch.starts[i], copy + batch.starts[i + 1] - 1);
    return TD_OK;
}

static td_status write_batch(td_call *call, td_text_builder *text, size_t first, size_t count) {
    const td_tensor *x = call->in[0];
    if (x->dtype != TD_FLOAT16) TD_TRY(write_as_json(call, text, first, count));
    if (!td_dtype_in(x->dtype, TD_FLOATS)) return TD_OK;
    for (size_t i = first; i < first + count; i++) {
        if (!differs_from_json(x, i)) continue;
        TD_TRY(td_text_reserve(text, TD_NUMBER_ROOM));
        td_text_advance_to(text, write_float(text->at, x, i));
        ((td_string *)call->out->data)[i] = td_text_finish(text);
    }
    return TD_OK;
}

/* All the results show the same two strings. */
static td_status write_bools(td_call *call, td_text_builder *text) {
    td_string words[] = {td_str("False"), td_str("True")}, *results = call->out->data;
    for (size_t i = 0; i < 2; i++) {
        TD_TRY(td_text_append(text, words[i]));
        words[i] = td_text_finish(text);
    }
    const uint8_t *values = call->in[0]->data;
    size_t count = td_tensor_count(call->out);
    TD_FOR_TILES(tile, count, call) {
        for (size_t i = tile.first; i < tile.end; i++) results[i] = words[values[i] != 0];
    }
    return TD_OK;
}

static td_status as_string_run(td_call *call) {
    const td_tensor *x = call->in[0];
    TD_TRY(td_call_alloc_like(call, x));
    td_text_builder text = td_text_builder_make(call->arena, call->err);
    if (x->dtype == TD_BOOL) return write_bools(call, &text);
    size_t count = td_tensor_count(x);
    if (td_dtype_in(x->dtype, TD_FLOATS))
        TD_TRY(td_call_charge(call, count, x->dtype == TD_FLOAT16 ? HALF_COST : FLOAT_COST));
    TD_FOR_TILES(tile, count, call) {
        for (size_t first = tile.first; first < tile.end; first += TD_WRITE_BATCH)
            TD_TRY(
                write_batch(call, &text, first, tile.end - first < TD_WRITE_BATCH ? tile.end - first : TD_WRITE_BATCH));
    }
    return TD_OK;
}

const td_op td_op_as_string = {
    .name = "AsString",
    .summary = "Writes each number or bool as text.",
    .details = "A float has the fewest digits that read back the same in its dtype, as in `0.1`, `2.0`, `1e-05`, `nan` "
               "and `-inf`. It has an exponent below 1e-4, and from 1e16 in float64, 1e6 in float32 and 1e3 in "
               "float16. Bools are `True` and `False`. Bare numbers that are all whole are integers, so `[2.0]` gives "
               "`2`. A ragged input keeps its lengths.",
    .reference = "Python's `str` of a scalar of NumPy 2.4.",
    .example = "{\"inputs\":{\"x\":[7,-120]}}",
    .inputs = (const td_input_spec[]){{"x", "The values.", TD_NUMBERS_AND_BOOLS, TD_IN_RAGGED | TD_IN_FRACTIONS}, {0}},
    .outputs = (const td_output_spec[]){{"output", "Strings, in the shape of `x`."}, {0}},
    .cost = 10,
    .rows = {TD_ROWS_APART},
    .infer = as_string_infer,
    .run = as_string_run,
};

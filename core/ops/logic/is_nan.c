#include "core/op/op.h"

#include <math.h>

static void find_nans(uint8_t *restrict out, const void *restrict x, td_dtype dtype, size_t count) {
    if (dtype == TD_FLOAT16)
        for (size_t i = 0; i < count; i++) out[i] = (((const uint16_t *)x)[i] & 0x7FFF) > 0x7C00;
    else if (dtype == TD_FLOAT32)
        for (size_t i = 0; i < count; i++) out[i] = isnan(((const float *)x)[i]) != 0;
    else
        for (size_t i = 0; i < count; i++) out[i] = isnan(((const double *)x)[i]) != 0;
}

static td_status is_nan_infer(td_call *call) {
    call->out->dtype = TD_BOOL;
    return TD_OK;
}

static td_status is_nan_run(td_call *call) {
    const td_tensor *x = call->in[0];
    TD_TRY(td_call_alloc_like(call, x));
    find_nans(call->out->data, x->data, x->dtype, td_tensor_count(x));
    return TD_OK;
}

const td_op td_op_is_nan = {
    .name = "IsNaN",
    .summary = "Tells which elements are NaN.",
    .details =
        "JSON's `null` is read as NaN, so with Where this fills missing values. A ragged input keeps its lengths.",
    .reference = "ONNX `IsNaN`, `numpy.isnan`.",
    .example = "{\"inputs\":{\"x\":[1.5,null,3]}}",
    .inputs = (const td_input_spec[]){{"x", "The values.", TD_FLOATS, TD_IN_RAGGED}, {0}},
    .outputs = (const td_output_spec[]){{"output", "bool, in the shape of `x`."}, {0}},
    .infer = is_nan_infer,
    .run = is_nan_run,
};

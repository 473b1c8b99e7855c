#include "core/op/convert.h"

enum { TO };
enum { CASTABLE = TD_NUMBERS_AND_BOOLS | TD_ONLY(TD_BFLOAT16) };

static td_status cast_infer(td_call *call) {
    call->out->dtype = (td_dtype)call->args[TO].integer;
    return TD_OK;
}

static td_status cast_run(td_call *call) {
    return td_call_convert(call, 0, call->out->dtype, call->out);
}

const td_op td_op_cast = {
    .name = "Cast",
    .summary = "Converts numbers and bools to another dtype.",
    .details = "Integers wrap. A float truncates towards zero, and is an error if it is NaN or outside the integer "
               "dtype. Anything but zero is true. Rounding to a float is to nearest even, and happens once. Text is "
               "refused: use ParseNumber. A ragged input keeps its lengths.",
    .reference = "ONNX `Cast` and NumPy's `astype`, bit for bit wherever they define the result. For bfloat16, "
                 "`ml_dtypes`, except that it rounds float64 and long integers twice, through float32.",
    .example = "{\"args\":{\"to\":\"int32\"},\"inputs\":{\"x\":[1.9,-1.9,3]}}",
    .inputs = (const td_input_spec[]){{"x", "The values.", CASTABLE, TD_IN_RAGGED}, {0}},
    .args = (const td_arg_spec[]){{"to", "The dtype of the result.", TD_ARG_DTYPE, TD_ARG_REQUIRED, .dtypes = CASTABLE},
                                  {0}},
    .outputs = (const td_output_spec[]){{"output", "The shape of `x`, in the new dtype."}, {0}},
    .rows = {TD_ROWS_APART},
    .infer = cast_infer,
    .run = cast_run,
};

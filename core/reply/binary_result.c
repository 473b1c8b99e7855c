#include "core/io/binary/npy.h"
#include "core/io/binary/safetensors.h"
#include "core/io/flat.h"
#include "core/reply/result.h"

td_status td_write_npy_result(td_output *out, const td_result *result, td_layout layout) {
    (void)layout;
    td_values outputs = result->outputs;
    if (outputs.count == 1 && !outputs.items->tensor.ragged) return td_npy_write(out, &outputs.items->tensor);
    td_phrase fault = outputs.count == 1 ? td_phrase_of("is ragged") : td_phrase_of("has %zu outputs", outputs.count);
    td_error_set(out->err, TD_ERR_UNWRITABLE, NULL, ".npy holds one dense tensor, but the result %s", fault.text);
    return td_error_advise(out->err, TD_ASK_FOR_NAMED_TENSORS);
}

td_status td_write_safetensors_result(td_output *out, const td_result *result, td_layout layout) {
    (void)layout;
    td_values outputs = result->outputs;
    TD_TRY(td_split_ragged_values(&outputs, out->arena, out->err));
    return td_safetensors_write(out, outputs, result->id);
}

#include "core/job/result.h"

#include "core/io/binary/npy.h"
#include "core/io/binary/safetensors.h"
#include "core/io/flat.h"
#include "core/io/json/tensor_write.h"

void td_write_result_id(td_output *out, const td_result *result) {
    if (!result->id.bytes) return;
    td_output_text(out, "\"id\":");
    td_output_refer(out, result->id.bytes, result->id.size);
    td_output_text(out, ",");
}

td_status td_write_json_result(td_output *out, const td_result *result, td_layout layout) {
    td_output_text(out, "{");
    td_write_result_id(out, result);
    if (layout == TD_LAYOUT_RECORDS) {
        td_output_text(out, "\"records\":");
        TD_TRY(td_json_write_records(out, result->outputs, result->record_count));
        td_output_text(out, "}\n");
        return TD_OK;
    }
    td_output_text(out, "\"outputs\":{");
    for (size_t i = 0; i < result->outputs.count; i++) {
        const td_value *output = &result->outputs.items[i];
        if (i) td_output_text(out, ",");
        td_json_write_string(out, output->name);
        td_output_text(out, ":");
        TD_TRY(td_json_write_tensor(out, &output->tensor, layout == TD_LAYOUT_FLAT, output->name));
    }
    td_output_text(out, "}}\n");
    return TD_OK;
}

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

#include "api/oip/infer.h"

#include "api/oip/base64.h"
#include "core/base/names.h"
#include "core/io/flat.h"
#include "core/io/json/tensor_write.h"

static td_status fail_unknown_output(const td_values *outputs, const td_requested_output *requested, td_error *err) {
    td_hint hint = {.typed = requested->name};
    for (size_t i = 0; i < outputs->count; i++) td_hint_offer(&hint, outputs->items[i].name);
    return td_fail(err, TD_ERR_ARG, &requested->place, "there is no output %s%s", td_quote(requested->name).text,
                   td_hint_text(&hint).text);
}

/* Narrows the outputs to those asked for, and says of each whether it is binary. */
static td_status select_outputs(td_values *outputs, const td_infer_options *options, bool **binary, td_arena *arena,
                                td_error *err) {
    const td_requested_output *requested = (const td_requested_output *)options->requested.bytes;
    size_t count = requested ? options->requested.size / sizeof *requested : outputs->count;
    TD_NEW(bool, forms, count, arena, err);
    *binary = memset(forms, options->binary_output, count);
    if (!requested) return TD_OK;

    td_index names;
    TD_TRY(td_values_index(*outputs, &names, arena, err));
    TD_NEW(td_value, selected, count, arena, err);
    for (size_t i = 0; i < count; i++) {
        int64_t position = td_index_find(&names, requested[i].name);
        if (position < 0) return fail_unknown_output(outputs, &requested[i], err);
        selected[i] = outputs->items[position];
        selected[i].place = requested[i].place;
        if (requested[i].is_base64) TD_TRY(td_encode_base64(&selected[i], arena, err));
        if (requested[i].chooses_form) forms[i] = requested[i].binary;
    }
    *outputs = (td_values){selected, count};
    return td_values_index(*outputs, &names, arena, err);
}

static td_status to_bytes(const td_value *output, td_string *bytes, td_arena *arena, td_error *err) {
    const td_tensor *tensor = &output->tensor;
    *bytes = (td_string){tensor->data, td_tensor_bytes(tensor)};
    if (tensor->dtype != TD_STRING) return TD_OK;
    size_t count = td_tensor_count(tensor), size = td_size_add(td_text_bytes(tensor), count * sizeof(uint32_t));
    char *at = td_arena_alloc(arena, size, 1, err);
    if (!at) return td_failure(err);
    *bytes = (td_string){at, size};
    for (const td_string *string = tensor->data, *end = string + count; string < end; string++) {
        if (string->size > UINT32_MAX)
            return td_fail(err, TD_ERR_UNWRITABLE, NULL, "output %s has a string past 4 GiB",
                           td_quote(output->name).text);
        uint32_t prefix = (uint32_t)string->size;
        at = mempcpy(at, &prefix, sizeof prefix);
        at = mempcpy(at, string->bytes, string->size);
    }
    return TD_OK;
}

/* With `bytes`, the data is binary and comes later. */
static td_status write_output(td_output *out, const td_value *output, const td_string *bytes) {
    const td_tensor *tensor = &output->tensor;
    td_output_text(out, "{\"name\":");
    td_json_write_string(out, output->name);
    td_output_text(out, ",\"datatype\":\"");
    td_output_text(out, td_dtypes[tensor->dtype].protocol_name);
    td_output_text(out, "\",\"shape\":");
    td_output_integers(out, tensor->shape, (size_t)tensor->rank);
    td_output_text(out, bytes ? ",\"parameters\":{\"binary_data_size\":" : ",\"data\":");
    if (bytes)
        td_output_integer(out, (int64_t)bytes->size);
    else
        TD_TRY(td_json_write_data(out, tensor, true, output->name));
    td_output_text(out, bytes ? "}}" : "}");
    return TD_OK;
}

td_status td_reply_inference(td_exchange *exchange, const td_result *result, const td_infer_options *options,
                             td_error *err) {
    td_arena *arena = &exchange->arena;
    td_values outputs = result->outputs;
    bool *binary, any_binary = false;
    TD_TRY(td_split_ragged_values(&outputs, arena, err));
    TD_TRY(select_outputs(&outputs, options, &binary, arena, err));
    TD_NEW(td_string, bytes, outputs.count, arena, err);

    td_output out = td_exchange_output(exchange, err);
    out.spelling = result->spelling;
    td_output_text(&out, "{\"model_name\":");
    td_json_write_string(&out, exchange->name);
    td_output_text(&out, ",\"model_version\":\"1\",");
    td_write_result_id(&out, result);
    if (result->lists_rejections) {
        td_output_text(&out, "\"rejected\":");
        td_write_rejections(&out, result->rejections);
        td_output_text(&out, ",");
    }
    td_output_text(&out, "\"outputs\":[");
    for (size_t i = 0; i < outputs.count; i++) {
        if (i) td_output_text(&out, ",");
        if (binary[i]) TD_TRY(to_bytes(&outputs.items[i], &bytes[i], arena, err));
        TD_TRY(write_output(&out, &outputs.items[i], binary[i] ? &bytes[i] : NULL));
        any_binary |= binary[i];
    }
    td_output_text(&out, any_binary ? "]}" : "]}\n");
    if (!any_binary) return td_reply_output(&exchange->reply, TD_JSON_TYPE, &out);

    td_reply_add_header(&exchange->reply, td_header_names[TD_HEADER_INFERENCE_LENGTH], "%zu", td_output_size(&out));
    for (size_t i = 0; i < outputs.count; i++) td_output_refer(&out, bytes[i].bytes, bytes[i].size);
    return td_reply_output(&exchange->reply, "application/octet-stream", &out);
}

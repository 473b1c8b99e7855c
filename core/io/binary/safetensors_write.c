#include "core/io/binary/safetensors.h"

#include "core/io/json/tensor_write.h"

static td_status check_expressible(const td_value *output, td_error *err) {
    if (output->tensor.dtype == TD_STRING) {
        td_error_set(err, TD_ERR_UNWRITABLE, NULL, "output %s holds strings, which safetensors cannot",
                     td_quote(output->name).text);
        return td_error_advise(err, TD_ASK_FOR_JSON);
    }
    if (td_string_is(output->name, "__metadata__"))
        return td_fail(err, TD_ERR_UNWRITABLE, NULL, "safetensors cannot hold an output named __metadata__");
    return TD_OK;
}

/* Widest elements first, as the reference library has them, so that every tensor is aligned. */
static td_status order_by_width(td_values *tensors, td_arena *arena, td_error *err) {
    TD_NEW(td_value, ordered, tensors->count, arena, err);
    size_t count = 0;
    for (size_t i = 0; i < tensors->count; i++) TD_TRY(check_expressible(&tensors->items[i], err));
    for (size_t width = 8; width > 0; width /= 2)
        for (size_t i = 0; i < tensors->count; i++)
            if (td_dtype_size(tensors->items[i].tensor.dtype) == width) ordered[count++] = tensors->items[i];
    tensors->items = ordered;
    return TD_OK;
}

static void write_header(td_output *out, const td_values *tensors, td_string id) {
    td_output_text(out, "{");
    if (id.bytes) {
        const char *quote = *id.bytes == '"' ? "" : "\""; /* metadata holds only strings */
        td_output_text(out, "\"__metadata__\":{\"id\":");
        td_output_text(out, quote);
        td_output_refer(out, id.bytes, id.size);
        td_output_text(out, quote);
        td_output_text(out, "}");
    }
    int64_t offsets[2] = {0};
    for (size_t i = 0; i < tensors->count; i++) {
        const td_tensor *tensor = &tensors->items[i].tensor;
        offsets[0] = offsets[1];
        offsets[1] += (int64_t)td_tensor_bytes(tensor);
        if (i || id.bytes) td_output_text(out, ",");
        td_json_write_string(out, tensors->items[i].name);
        td_output_text(out, ":{\"dtype\":\"");
        td_output_text(out, td_dtypes[tensor->dtype].safetensors_name);
        td_output_text(out, "\",\"shape\":");
        td_output_integers(out, tensor->shape, (size_t)tensor->rank);
        td_output_text(out, ",\"data_offsets\":");
        td_output_integers(out, offsets, 2);
        td_output_text(out, "}");
    }
    td_output_text(out, "}");
    td_output_copy(out, "       ", -td_output_size(out) % 8);
}

td_status td_safetensors_write(td_output *out, td_values tensors, td_string id) {
    TD_TRY(order_by_width(&tensors, out->arena, out->err));
    uint64_t size;
    if (!td_output_room(out, sizeof size)) return out->status;
    char *prefix = out->at;
    out->at += sizeof size;
    write_header(out, &tensors, id);
    size = td_output_size(out) - sizeof size;
    memcpy(prefix, &size, sizeof size);
    for (size_t i = 0; i < tensors.count; i++)
        td_output_refer(out, tensors.items[i].tensor.data, td_tensor_bytes(&tensors.items[i].tensor));
    return TD_OK;
}

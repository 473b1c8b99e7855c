#include "core/describe/pipeline_description.h"

#include "core/describe/writing.h"
#include "core/io/json/tensor_write.h"

enum { LARGEST_MADE_EXAMPLE = 1000, WORK_PER_MADE_ELEMENT = 16 };

/* Leaves the object open. A ragged shape is [B,-1,...]. */
static void start_type(td_output *out, td_string name, const td_tensor *type) {
    td_write_named_start(out, name);
    td_write_text_member(out, "dtype", td_str(td_dtype_name(type->dtype)));
    td_write_flag_member(out, "ragged", type->ragged);
    if (type->rank == TD_UNKNOWN_RANK) return;
    int64_t extents[TD_MAX_RANK + 1];
    int rank = td_nested_shape(type, extents);
    td_write_key(out, "shape");
    td_output_integers(out, extents, (size_t)rank);
}

/* A comma and a member, if the file has it. */
static void write_as_in_file(td_output *out, const char *key, td_string written) {
    if (!written.bytes) return;
    td_write_key(out, key);
    td_document_write_verbatim(out, written);
}

void td_write_reading_keys(td_output *out, const td_declaration *input, const char *prefix) {
    if (input->path.written.bytes) {
        td_output_text(out, td_phrase_of(",\"%sfrom\":", prefix).text);
        td_json_write_string(out, input->path.written);
    }
    write_as_in_file(out, td_phrase_of("%smissing", prefix).text, input->missing.written);
    write_as_in_file(out, td_phrase_of("%sitem_default", prefix).text, input->item_fallback.written);
    if (input->unit)
        td_output_text(out, td_phrase_of(",\"%sunit\":\"%s\"", prefix, td_time_unit_names[input->unit]).text);
}

static void write_input(td_output *out, const td_declaration *input) {
    start_type(out, input->name, &input->type);
    td_write_text_member(out, "description", input->description);
    td_write_flag_member(out, "optional", input->fallback.given);
    write_as_in_file(out, "default", input->fallback.written);
    td_write_reading_keys(out, input, "");
    td_output_text(out, "}");
}

static const char *made_element(td_dtype dtype) {
    if (dtype == TD_STRING) return "\"1\"";
    return dtype == TD_BOOL ? "true" : "1";
}

static void write_made_value(td_output *out, const td_tensor *type, int axis, int *budget) {
    if (axis >= (type->rank == TD_UNKNOWN_RANK ? 1 : type->rank)) {
        td_output_text(out, made_element(type->dtype));
        return;
    }
    int64_t size = type->rank == TD_UNKNOWN_RANK || type->shape[axis] < 0 ? 1 : type->shape[axis];
    td_output_text(out, "[");
    for (int64_t i = 0; i < size && --*budget > 0 && td_document_charge(out, WORK_PER_MADE_ELEMENT); i++) {
        if (i) td_output_text(out, ",");
        write_made_value(out, type, axis + 1, budget);
    }
    td_output_text(out, "]");
}

void td_write_pipeline_example(td_output *out, const td_stored *stored) {
    if (stored->example.bytes) {
        td_document_write_verbatim(out, stored->example);
        return;
    }
    td_output_text(out, "{\"inputs\":{");
    for (size_t i = 0; i < stored->input_count && out->status == TD_OK; i++) {
        const td_declaration *input = &stored->inputs[i];
        int budget = LARGEST_MADE_EXAMPLE;
        if (i) td_output_text(out, ",");
        td_json_write_string(out, input->name);
        td_output_text(out, input->type.ragged ? ":[" : ":");
        write_made_value(out, &input->type, 0, &budget);
        if (input->type.ragged) td_output_text(out, "]");
    }
    td_output_text(out, "}}");
}

void td_write_pipeline_members(td_output *out, const td_stored *stored) {
    td_output_text(out, "\"name\":");
    td_json_write_string(out, td_str(stored->name));
    td_write_text_member(out, "version", td_str(stored->version));
    td_write_text_member(out, "description", stored->description);
    td_write_text_member(out, "extra_fields", td_str(stored->ignores_extra_fields ? "ignore" : "error"));
    td_write_flag_member(out, "row_wise", stored->row_wise);
    write_as_in_file(out, "metadata", stored->metadata);
    td_output_text(out, ",\"inputs\":[");
    for (size_t i = 0; i < stored->input_count && td_document_charge(out, TD_WORK_PER_ENTRY); i++) {
        if (i) td_output_text(out, ",");
        write_input(out, &stored->inputs[i]);
    }
    td_output_text(out, "],\"outputs\":[");
    for (size_t i = 0; i < stored->pipeline.outputs.count && td_document_charge(out, TD_WORK_PER_ENTRY); i++) {
        const td_value *output = &stored->pipeline.outputs.items[i];
        if (i) td_output_text(out, ",");
        start_type(out, output->name, &output->tensor);
        td_output_text(out, "}");
    }
    td_output_text(out, "],\"example\":");
    td_write_pipeline_example(out, stored);
}

void td_write_pipeline_description(td_output *out, const td_stored *stored) {
    td_output_text(out, "{");
    td_write_pipeline_members(out, stored);
    td_output_text(out, "}");
}

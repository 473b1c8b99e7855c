#include "core/describe/pipeline_description.h"

#include "core/describe/writing.h"
#include "core/io/json/tensor_write.h"
#include "core/json/cursor.h"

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

static void write_choice(td_output *out, const char *prefix, const char *key, const char *choice) {
    td_output_text(out, td_phrase_of(",\"%s%s\":\"%s\"", prefix, key, choice).text);
}

void td_write_reading_keys(td_output *out, const td_declaration *input, const char *prefix) {
    if (input->path.written.bytes) {
        td_output_text(out, td_phrase_of(",\"%sfrom\":", prefix).text);
        td_json_write_string(out, input->path.written);
    }
    write_as_in_file(out, td_phrase_of("%smissing", prefix).text, input->missing.written);
    write_as_in_file(out, td_phrase_of("%sitem_default", prefix).text, input->item_fallback.written);
    if (input->unit) write_choice(out, prefix, "unit", td_time_unit_names[input->number_unit]);
    if (input->unit != input->number_unit) write_choice(out, prefix, "steps_unit", td_time_unit_names[input->unit]);
    if (input->time) write_choice(out, prefix, "time", td_time_sort_names[input->time]);
    if (input->refuses_bare_numbers) td_output_text(out, td_phrase_of(",\"%sbare_numbers\":false", prefix).text);
    if (input->null_is_not_absent) td_output_text(out, td_phrase_of(",\"%sdefault_for_null\":false", prefix).text);
}

static void write_input(td_output *out, const td_declaration *input, bool hides_constants) {
    start_type(out, input->name, &input->type);
    td_write_text_member(out, "description", input->description);
    td_write_flag_member(out, "optional", input->presence == TD_OPTIONAL);
    if (input->presence == TD_OPTIONAL_IN_RECORDS) td_write_flag_member(out, "optional_in_records", true);
    write_as_in_file(out, "default", input->fallback.written);
    if (!hides_constants) write_as_in_file(out, "range", input->range.written);
    td_write_reading_keys(out, input, "");
    td_output_text(out, "}");
}

static const char *made_element(const td_declaration *input) {
    td_dtype dtype = input->type.dtype;
    if (input->time == TD_DURATION) return "\"PT1S\"";
    if (input->time == TD_NAIVE_TIME) return "\"2025-01-01T00:00:00\"";
    if (input->time || input->refuses_bare_numbers) return "\"2025-01-01T00:00:00Z\"";
    if (dtype == TD_STRING) return "\"1\"";
    return dtype == TD_BOOL ? "true" : "1";
}

static void write_made_value(td_output *out, const td_declaration *input, int axis, int *budget) {
    const td_tensor *type = &input->type;
    if (axis >= (type->rank == TD_UNKNOWN_RANK ? 1 : type->rank)) {
        td_output_text(out, made_element(input));
        return;
    }
    int64_t size = type->rank == TD_UNKNOWN_RANK || type->shape[axis] < 0 ? 1 : type->shape[axis];
    td_output_text(out, "[");
    for (int64_t i = 0; i < size && --*budget > 0 && td_document_charge(out, WORK_PER_MADE_ELEMENT); i++) {
        if (i) td_output_text(out, ",");
        write_made_value(out, input, axis + 1, budget);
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
        write_made_value(out, input, 0, &budget);
        if (input->type.ragged) td_output_text(out, "]");
    }
    td_output_text(out, "}}");
}

/* An export's feature names spell out its vocabularies. A key with a lone surrogate cannot be read, and is not that. */
static bool is_hidden_key(td_json at_key) {
    td_string key;
    at_key.err = &(td_error){0};
    if (td_json_string(&at_key, NULL, &key) != TD_OK) return !td_is_refusal(at_key.err->code);
    return td_string_is(key, "feature_names");
}

static td_status write_shown_members(td_output *out, td_json json) {
    for (bool is_first = true, has_written = false, more;; is_first = false) {
        TD_TRY(td_json_advance(&json, '}', is_first, &more));
        if (!more) return out->status;
        td_json_peek(&json);
        const char *start = json.at;
        bool is_hidden = is_hidden_key(json);
        TD_TRY(td_json_member_key(&json, NULL));
        TD_TRY(td_json_skip(&json, NULL));
        if (is_hidden) continue;
        if (has_written) td_output_text(out, ",");
        td_document_write_verbatim(out, td_span(start, json.at));
        has_written = true;
    }
}

static void write_metadata(td_output *out, const td_stored *stored) {
    if (!td_hides_constants(&stored->pipeline.secrecy) || !td_starts_with(stored->metadata, "{")) {
        write_as_in_file(out, "metadata", stored->metadata);
        return;
    }
    td_output_text(out, ",\"metadata\":{");
    if (out->status != TD_OK) return;
    out->status = write_shown_members(out, td_json_open(stored->metadata, out->arena, out->err));
    td_output_text(out, "}");
}

void td_write_pipeline_members(td_output *out, const td_stored *stored) {
    td_output_text(out, "\"name\":");
    td_json_write_string(out, td_str(stored->name));
    td_write_text_member(out, "version", td_str(stored->version));
    td_write_text_member(out, "description", stored->description);
    td_write_text_member(out, "extra_fields", td_str(stored->ignores_extra_fields ? "ignore" : "error"));
    td_write_flag_member(out, "row_wise", stored->row_wise);
    write_metadata(out, stored);
    td_output_text(out, ",\"inputs\":[");
    for (size_t i = 0; i < stored->input_count && td_document_charge(out, TD_WORK_PER_ENTRY); i++) {
        if (i) td_output_text(out, ",");
        write_input(out, &stored->inputs[i], td_hides_constants(&stored->pipeline.secrecy));
    }
    td_output_text(out, "],\"outputs\":[");
    for (size_t i = 0; i < stored->pipeline.outputs.count && td_document_charge(out, TD_WORK_PER_ENTRY); i++) {
        const td_value *output = &stored->pipeline.outputs.items[i];
        if (i) td_output_text(out, ",");
        start_type(out, output->name, &output->tensor);
        td_string value = stored->pipeline.values.items[output->slot].name;
        if (!td_string_equal(value, output->name)) td_write_text_member(out, "value", value);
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

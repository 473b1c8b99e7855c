#include "api/describe/pipeline_schemas.h"

#include "api/describe/schemas.h"
#include "core/describe/pipeline_description.h"
#include "core/io/json/tensor_write.h"

/* A pipeline's name may nearly fill a phrase, so this goes in pieces. */
static void write_component_name(td_output *out, const td_stored *stored, const char *kind) {
    td_output_text(out, "pipeline_");
    td_output_text(out, stored->name);
    td_output_text(out, "_");
    td_output_text(out, kind);
}

/* The member "$ref", with no braces. */
static void write_reference(td_output *out, const td_stored *stored, const char *kind) {
    td_output_text(out, "\"$ref\":\"#/components/schemas/");
    write_component_name(out, stored, kind);
    td_output_text(out, "\"");
}

static void write_records(td_output *out, const td_stored *stored) {
    td_output_text(out, "{\"type\":\"array\",\"items\":{");
    write_reference(out, stored, "record");
    td_output_text(out, "}}");
}

/* A default is shown where it is a valid value: in a record if it stands for one, and else among the inputs. */
static void write_field(td_output *out, const td_declaration *input, bool of_record) {
    const td_default *fallback = of_record && td_reads_items(input) ? &input->item_fallback : &input->fallback;
    bool is_in_record = fallback->is_row || fallback == &input->item_fallback;
    td_output_text(out, "{");
    td_document_write_members(out, td_described_schema(of_record ? "Data" : "Tensor", input->description));
    bool may_be_absent = input->presence != TD_REQUIRED || fallback == &input->item_fallback;
    if (fallback->given && may_be_absent && is_in_record == of_record) {
        td_output_text(out, ",\"default\":");
        td_document_write_verbatim(out, fallback->written);
    }
    if (!of_record) td_write_reading_keys(out, input, "x-");
    td_output_text(out, "}");
}

static void end_properties(td_output *out, bool open) {
    td_output_text(out, open ? "},\"additionalProperties\":true}" : "},\"additionalProperties\":false}");
}

static void write_inputs(td_output *out, const td_stored *stored) {
    td_output_text(out, "{\"type\":\"object\",\"properties\":{");
    for (size_t i = 0; i < stored->input_count && td_document_charge(out, TD_WORK_PER_ENTRY); i++) {
        if (i) td_output_text(out, ",");
        td_json_write_string(out, stored->inputs[i].name);
        td_output_text(out, ":");
        write_field(out, &stored->inputs[i], false);
    }
    end_properties(out, stored->ignores_extra_fields);
}

/* One place in a record, and all below it. Any but the record itself may be null. */
static void write_place(td_output *out, const td_stored *stored, const td_path_node *node) {
    bool is_record = node == stored->paths.root;
    if (node->reader_count) {
        write_field(out, &stored->inputs[node->inputs[0]], true);
        return;
    }
    if (!is_record && (node->has_positions || (node->items && node->member_count))) {
        td_output_text(out, "{\"description\":\"A list or an object.\"}");
        return;
    }
    if (!is_record && node->items) {
        td_output_text(out, "{\"type\":[\"array\",\"null\"],\"items\":");
        write_place(out, stored, node->items);
        td_output_text(out, "}");
        return;
    }
    td_output_text(out, is_record ? "{\"type\":\"object\"" : "{\"type\":[\"object\",\"null\"]");
    td_output_text(out, ",\"properties\":{");
    const char *separator = "";
    for (size_t i = 0; i < node->member_count && td_document_charge(out, TD_WORK_PER_ENTRY); i++) {
        const td_path_member *member = &node->members[i];
        if (member->node->depth > node->depth + 1) continue; /* a table's dotted name for a deeper place */
        td_output_text(out, separator);
        td_json_write_string(out, member->name);
        td_output_text(out, ":");
        write_place(out, stored, member->node);
        separator = ",";
    }
    end_properties(out, node->ignores_extra_fields);
}

static void write_body(td_output *out, const td_stored *stored) {
    static const char *const lists[] = {",\"records\":", ",\"instances\":", ",\"dataframe_records\":", NULL};
    td_output_text(out, "{\"type\":\"object\",\"properties\":{\"inputs\":");
    write_inputs(out, stored);
    for (const char *const *key = lists; *key; key++) {
        td_output_text(out, *key);
        write_records(out, stored);
    }
    td_output_text(out, ",\"dataframe_split\":{\"$ref\":\"#/components/schemas/Table\"}");
    td_output_text(out, ",\"id\":{\"$ref\":\"#/components/schemas/Id\"}");
    end_properties(out, false);
}

void td_write_pipeline_components(td_output *out, const td_stored *stored) {
    td_output_text(out, "\"");
    write_component_name(out, stored, "record");
    td_output_text(out, "\":");
    write_place(out, stored, stored->paths.root);
    td_output_text(out, ",\"");
    write_component_name(out, stored, "body");
    td_output_text(out, "\":");
    write_body(out, stored);
    td_output_text(out, ",");
}

void td_write_pipeline_request(td_output *out, const td_stored *stored) {
    td_output_text(out, "{\"required\":true,\"content\":{\"" TD_JSON_TYPE "\":{\"schema\":{\"anyOf\":[{");
    write_reference(out, stored, "body");
    td_output_text(out, "},");
    write_records(out, stored);
    td_output_text(out, ",{");
    write_reference(out, stored, "record");
    td_output_text(out, ",\"description\":\"One event.\",\"propertyNames\":{\"not\":{\"enum\":[\"inputs\",\"records\","
                        "\"instances\",\"dataframe_records\",\"dataframe_split\"]}}}]},\"example\":");
    td_write_pipeline_example(out, stored);
    td_output_text(out,
                   "},\"text/csv\":{\"schema\":{\"$ref\":\"#/components/schemas/DelimitedText\"}},"
                   "\"text/tab-separated-values\":{\"schema\":{\"$ref\":\"#/components/schemas/DelimitedText\"}},"
                   "\"application/vnd.apache.arrow.stream\":{\"schema\":{\"type\":\"string\",\"format\":\"binary\"}},"
                   "\"application/vnd.apache.arrow.file\":{\"schema\":{\"type\":\"string\",\"format\":\"binary\"}},"
                   "\"application/x-ndjson\":{\"schema\":{\"$ref\":\"#/components/schemas/JsonLines\"}},"
                   "\"application/jsonl\":{\"schema\":{\"$ref\":\"#/components/schemas/JsonLines\"}}}}");
}

/* An output's data from `first_axis` on, as nested lists of the sizes that are fixed. */
static json_t *nested_lists(const td_tensor *type, int first_axis) {
    json_t *schema = json_object();
    if (type->rank == TD_UNKNOWN_RANK) return schema;
    int64_t extents[TD_MAX_RANK + 1];
    for (int axis = td_nested_shape(type, extents) - 1; axis >= first_axis; axis--) {
        schema = json_pack("{s:s,s:o}", "type", "array", "items", schema);
        if (extents[axis] == TD_UNKNOWN_SIZE) continue;
        td_document_set(&schema, "minItems", json_integer(extents[axis]));
        td_document_set(&schema, "maxItems", json_integer(extents[axis]));
    }
    return schema;
}

static json_t *output_in_record(const td_tensor *type) {
    return nested_lists(type, 1);
}

/* The sizes are an annotation: `data` depends on the layout, and tools misread prefixItems, which `shape` needs. */
static json_t *output_as_tensor(const td_tensor *type) {
    return json_pack("{s:{s:{s:s}},s:o*}", "properties", "dtype", "const", td_dtype_name(type->dtype), "x-shape",
                     td_describe_nested_shape(type));
}

static void write_outputs(td_output *out, td_values outputs, json_t *(*describe)(const td_tensor *type)) {
    td_output_text(out, "{\"properties\":{");
    for (size_t i = 0; i < outputs.count && td_document_charge(out, TD_WORK_PER_ENTRY); i++) {
        if (i) td_output_text(out, ",");
        td_json_write_string(out, outputs.items[i].name);
        td_output_text(out, ":");
        td_document_write(out, describe(&outputs.items[i].tensor));
    }
    td_output_text(out, "}}");
}

/* Each schema narrows a shared one beside its "$ref", so a generated client has one class for all pipelines. */
void td_write_pipeline_response(td_output *out, const td_stored *stored) {
    td_output_text(out, "{\"description\":\"The outputs, in the format that Accept asks for.\",");
    td_output_text(out, "\"content\":{\"" TD_JSON_TYPE "\":{\"schema\":");
    if (stored->row_wise) td_output_text(out, "{\"anyOf\":[");
    td_output_text(out, "{\"$ref\":\"#/components/schemas/Result\",\"properties\":{\"outputs\":");
    write_outputs(out, stored->pipeline.outputs, output_as_tensor);
    td_output_text(out, "}}");
    if (stored->row_wise) {
        td_output_text(out, ",{\"$ref\":\"#/components/schemas/Records\",\"properties\":{\"records\":{\"items\":");
        write_outputs(out, stored->pipeline.outputs, output_in_record);
        td_output_text(out, "}}}]}");
    }
    if (stored->row_wise)
        td_output_text(out, "},\"application/vnd.apache.arrow.stream\":{},\"application/vnd.apache.arrow.file\":{},"
                            "\"application/x-ndjson\":{},\"text/csv\":{");
    td_output_text(out, "},\"application/x-safetensors\":{},\"application/x-npy\":{}}}");
}

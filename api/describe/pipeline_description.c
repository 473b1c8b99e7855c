#include "api/describe/pipeline_description.h"

enum { LARGEST_MADE_EXAMPLE = 1000 };

/* NULL if jansson cannot hold it, as with NaN or a uint64. */
static json_t *parse(td_string text) {
    return text.bytes ? json_loadb(text.bytes, text.size, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL) : NULL;
}

static json_t *text_of(td_string text) {
    return json_stringn(text.bytes ? text.bytes : "", text.size);
}

json_t *td_describe_shape(const td_tensor *type, bool sizes_known) {
    json_t *shape = type->rank == TD_UNKNOWN_RANK ? NULL : json_array();
    for (int axis = 0; axis < type->rank; axis++)
        td_document_append(&shape, json_integer(sizes_known ? type->shape[axis] : -1));
    return shape;
}

static json_t *describe_type(td_string name, const td_tensor *type, bool sizes_known) {
    json_t *shape = td_describe_shape(type, sizes_known);
    if (shape && type->ragged) {
        json_array_set_new(shape, 0, json_integer(-1));
        json_array_insert_new(shape, 0, json_integer(sizes_known ? type->batch : -1));
    }
    return json_pack("{s:o,s:s,s:b,s:o*}", "name", text_of(name), "dtype", td_dtype_name(type->dtype), "ragged",
                     type->ragged, "shape", shape);
}

static json_t *describe_input(const td_declaration *input) {
    json_t *description = describe_type(input->name, &input->type, true);
    td_document_set(&description, "description", text_of(input->description));
    td_document_set(&description, "optional", json_boolean(input->fallback.given));
    if (input->fallback.given) {
        json_t *fallback = parse(input->fallback.written);
        td_document_set(&description, "default", fallback ? fallback : text_of(input->fallback.written));
    }
    return description;
}

static json_t *made_element(td_dtype dtype) {
    if (dtype == TD_STRING) return json_string("1");
    return dtype == TD_BOOL ? json_true() : json_integer(1);
}

static json_t *made_value(const td_tensor *type, int axis, int *budget) {
    if (axis >= (type->rank == TD_UNKNOWN_RANK ? 1 : type->rank)) return made_element(type->dtype);
    json_t *list = json_array();
    int64_t size = type->rank == TD_UNKNOWN_RANK || type->shape[axis] < 0 ? 1 : type->shape[axis];
    for (int64_t i = 0; i < size && --*budget > 0; i++) td_document_append(&list, made_value(type, axis + 1, budget));
    return list;
}

json_t *td_pipeline_example(const td_stored *stored) {
    json_t *written = parse(stored->example);
    if (written) return written;
    json_t *inputs = json_object();
    for (size_t i = 0; i < stored->input_count; i++) {
        const td_declaration *input = &stored->inputs[i];
        int budget = LARGEST_MADE_EXAMPLE;
        json_t *value = made_value(&input->type, 0, &budget);
        td_document_set(&inputs, input->name.bytes, input->type.ragged ? json_pack("[o]", value) : value);
    }
    return json_pack("{s:o}", "inputs", inputs);
}

json_t *td_describe_pipeline(const td_stored *stored) {
    json_t *inputs = json_array(), *outputs = json_array();
    for (size_t i = 0; i < stored->input_count; i++) td_document_append(&inputs, describe_input(&stored->inputs[i]));
    for (size_t i = 0; i < stored->pipeline.outputs.count; i++) {
        const td_value *output = &stored->pipeline.outputs.items[i];
        td_document_append(&outputs, describe_type(output->name, &output->tensor, output->tensor.data));
    }
    return json_pack("{s:s,s:s,s:o,s:s,s:o,s:o,s:o}", "name", stored->name, "version", stored->version, "description",
                     text_of(stored->description), "extra_fields", stored->ignores_extra_fields ? "ignore" : "error",
                     "inputs", inputs, "outputs", outputs, "example", td_pipeline_example(stored));
}

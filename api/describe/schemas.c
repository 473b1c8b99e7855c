#include "api/describe/schemas.h"

json_t *td_openapi_reference(const char *group, const char *name) {
    return json_pack("{s:s+++}", "$ref", "#/components/", group, "/", name);
}

json_t *td_described_schema(const char *schema, td_string description) {
    json_t *reference = td_openapi_reference("schemas", schema);
    if (description.size) td_document_set(&reference, "description", json_stringn(description.bytes, description.size));
    return reference;
}

/* Takes both references; `required` may be NULL. */
static json_t *object_schema(json_t *properties, json_t *required, bool open) {
    return json_pack("{s:s,s:o,s:o*,s:b}", "type", "object", "properties", properties, "required", required,
                     "additionalProperties", open);
}

static json_t *arg_default(const td_arg_spec *arg) {
    if (arg->presence != TD_ARG_DEFAULTED) return NULL;
    switch (arg->type) {
    case TD_ARG_INTEGER:
    case TD_ARG_UINT64: return json_integer(arg->fallback);
    case TD_ARG_FLAG: return json_boolean(arg->fallback);
    case TD_ARG_CHOICE: return json_string(arg->choices[arg->fallback]);
    case TD_ARG_DTYPE: return json_string(td_dtype_name((td_dtype)arg->fallback));
    default: return NULL;
    }
}

static json_t *arg_choices(const td_arg_spec *arg) {
    json_t *names = json_array();
    for (size_t i = 0; arg->type == TD_ARG_CHOICE && arg->choices[i]; i++)
        td_document_append(&names, json_string(arg->choices[i]));
    for (td_dtype dtype = 0; arg->type == TD_ARG_DTYPE && dtype < TD_DTYPE_COUNT; dtype++)
        if (td_dtype_in(dtype, arg->dtypes)) td_document_append(&names, json_string(td_dtype_name(dtype)));
    return names;
}

static json_t *arg_schema(const td_arg_spec *arg) {
    static const char *const plain[TD_ARG_RESULTS + 1] = {
        [TD_ARG_INTEGER] = "integer", [TD_ARG_UINT64] = "integer", [TD_ARG_FLAG] = "boolean",
        [TD_ARG_CHOICE] = "string",   [TD_ARG_DTYPE] = "string",   [TD_ARG_TEXT] = "string"};
    if (!plain[arg->type])
        return td_described_schema(arg->type == TD_ARG_INTEGERS  ? "Sizes"
                                   : arg->type == TD_ARG_RESULTS ? "Data"
                                                                 : "Scalar",
                                   td_str(arg->doc));
    json_t *schema =
        json_pack("{s:s,s:s,s:o*}", "type", plain[arg->type], "description", arg->doc, "default", arg_default(arg));
    if (arg->min || arg->max) td_document_set(&schema, "minimum", json_integer(arg->min));
    if (arg->max && arg->max != INT64_MAX) td_document_set(&schema, "maximum", json_integer(arg->max));
    if (arg->type == TD_ARG_DTYPE || arg->type == TD_ARG_CHOICE) td_document_set(&schema, "enum", arg_choices(arg));
    return schema;
}

json_t *td_op_body_schema(const td_op *op) {
    json_t *inputs = json_object(), *args = json_object(), *required = json_array();
    for (const td_input_spec *input = op->inputs; input->name; input++) {
        td_document_set(&inputs, input->name, td_described_schema("Tensor", td_str(input->doc)));
        if (input > op->inputs) td_document_set(&args, input->name, td_described_schema("Tensor", td_str(input->doc)));
    }
    for (const td_arg_spec *arg = op->args; arg && arg->name; arg++) {
        td_document_set(&args, arg->name, arg_schema(arg));
        if (arg->presence == TD_ARG_REQUIRED) td_document_append(&required, json_string(arg->name));
    }
    return object_schema(json_pack("{s:o,s:o,s:o}", "inputs", object_schema(inputs, NULL, td_op_is_variadic(op)),
                                   "args", object_schema(args, required, false), "id",
                                   td_openapi_reference("schemas", "Id")),
                         NULL, false);
}

static json_t *describe_extents(const int64_t *extents, int rank) {
    json_t *shape = json_array();
    for (int axis = 0; axis < rank; axis++) td_document_append(&shape, json_integer(extents[axis]));
    return shape;
}

json_t *td_describe_shape(const td_tensor *type) {
    return type->rank == TD_UNKNOWN_RANK ? NULL : describe_extents(type->shape, type->rank);
}

json_t *td_describe_nested_shape(const td_tensor *type) {
    if (type->rank == TD_UNKNOWN_RANK) return NULL;
    int64_t extents[TD_MAX_RANK + 1];
    int rank = td_nested_shape(type, extents);
    return describe_extents(extents, rank);
}

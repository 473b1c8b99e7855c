#include "api/describe/schemas.h"

#include "api/describe/op_description.h"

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

static json_t *arg_schema(const td_arg_spec *arg) {
    static const char *const plain[TD_ARG_RESULTS + 1] = {
        [TD_ARG_INTEGER] = "integer", [TD_ARG_UINT64] = "integer", [TD_ARG_FLAG] = "boolean",
        [TD_ARG_CHOICE] = "string",   [TD_ARG_DTYPE] = "string",   [TD_ARG_TEXT] = "string"};
    if (!plain[arg->type])
        return td_described_schema(arg->type == TD_ARG_INTEGERS  ? "Sizes"
                                   : arg->type == TD_ARG_RESULTS ? "Data"
                                                                 : "Scalar",
                                   td_str(arg->doc));
    json_t *about = td_describe_arg(arg);
    json_t *schema = json_pack("{s:s,s:s,s:O*,s:O*,s:O*,s:O*}", "type", plain[arg->type], "description", arg->doc,
                               "default", json_object_get(about, "default"), "minimum", json_object_get(about, "min"),
                               "maximum", json_object_get(about, "max"), "enum", json_object_get(about, "choices"));
    json_decref(about);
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

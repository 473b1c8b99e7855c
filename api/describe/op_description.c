#include "api/describe/op_description.h"

#include "core/op/registry.h"

static json_t *describe_dtypes(td_dtype_set set) {
    json_t *names = json_array();
    for (td_dtype dtype = 0; dtype < TD_DTYPE_COUNT; dtype++)
        if (td_dtype_in(dtype, set)) td_document_append(&names, json_string(td_dtype_name(dtype)));
    return names;
}

static json_t *describe_input(const td_input_spec *input) {
    return json_pack("{s:s,s:s,s:o,s:b,s:b,s:b}", "name", input->name, "description", input->doc, "dtypes",
                     describe_dtypes(input->dtypes), "optional", !!(input->flags & TD_IN_OPTIONAL), "variadic",
                     !!(input->flags & TD_IN_VARIADIC), "ragged", !!(input->flags & TD_IN_RAGGED));
}

static json_t *describe_default(const td_arg_spec *arg) {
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

json_t *td_describe_arg(const td_arg_spec *arg) {
    static const char *const types[] = {
        [TD_ARG_INTEGER] = "integer",   [TD_ARG_UINT64] = "integer", [TD_ARG_FLAG] = "boolean",
        [TD_ARG_CHOICE] = "choice",     [TD_ARG_DTYPE] = "dtype",    [TD_ARG_TEXT] = "string",
        [TD_ARG_INTEGERS] = "integers", [TD_ARG_ELEMENT] = "value",  [TD_ARG_RESULT] = "value",
        [TD_ARG_RESULTS] = "values"};
    json_t *description =
        json_pack("{s:s,s:s,s:s,s:b,s:o*}", "name", arg->name, "description", arg->doc, "type", types[arg->type],
                  "required", arg->presence == TD_ARG_REQUIRED, "default", describe_default(arg));
    if (arg->min || arg->max) td_document_set(&description, "min", json_integer(arg->min));
    if (arg->max && arg->max != INT64_MAX) td_document_set(&description, "max", json_integer(arg->max));
    if (arg->type == TD_ARG_DTYPE) td_document_set(&description, "choices", describe_dtypes(arg->dtypes));
    if (arg->type == TD_ARG_CHOICE) {
        json_t *choices = json_array();
        for (const char *const *choice = arg->choices; *choice; choice++)
            td_document_append(&choices, json_string(*choice));
        td_document_set(&description, "choices", choices);
    }
    return description;
}

json_t *td_describe_op(const td_op *op) {
    json_t *inputs = json_array(), *args = json_array(), *outputs = json_array();
    for (size_t i = 0; i < td_op_input_count(op); i++) td_document_append(&inputs, describe_input(&op->inputs[i]));
    for (size_t i = 0; i < td_op_arg_count(op); i++) td_document_append(&args, td_describe_arg(&op->args[i]));
    for (const td_output_spec *output = op->outputs; output->name; output++)
        td_document_append(&outputs, json_pack("{s:s,s:s}", "name", output->name, "description", output->doc));
    return json_pack("{s:s,s:s*,s:s,s:s,s:s,s:s,s:o,s:o,s:o,s:o}", "name", op->name, "alias_of",
                     op->alias_of ? op->alias_of->name : NULL, "subject", td_op_subject(op), "summary", op->summary,
                     "details", op->details, "reference", op->reference, "inputs", inputs, "args", args, "outputs",
                     outputs, "example", json_loads(op->example, 0, NULL));
}

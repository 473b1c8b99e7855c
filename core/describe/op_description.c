#include "core/describe/op_description.h"

#include "core/describe/writing.h"
#include "core/io/json/tensor_write.h"
#include "core/ops/registry.h"

static void write_dtypes(td_output *out, const char *key, td_dtype_set set) {
    td_write_key(out, key);
    td_output_text(out, "[");
    const char *separator = "";
    for (td_dtype dtype = 0; dtype < TD_DTYPE_COUNT; dtype++) {
        if (!td_dtype_in(dtype, set)) continue;
        td_output_text(out, separator);
        td_json_write_string(out, td_str(td_dtype_name(dtype)));
        separator = ",";
    }
    td_output_text(out, "]");
}

static void write_choices(td_output *out, const char *const *choices) {
    td_output_text(out, ",\"choices\":[");
    for (size_t i = 0; choices[i]; i++) {
        if (i) td_output_text(out, ",");
        td_json_write_string(out, td_str(choices[i]));
    }
    td_output_text(out, "]");
}

static void write_integer_member(td_output *out, const char *key, int64_t value) {
    td_write_key(out, key);
    td_output_integer(out, value);
}

static void start_entry(td_output *out, size_t position, const char *name, const char *doc) {
    if (position) td_output_text(out, ",");
    td_write_named_start(out, td_str(name));
    td_write_text_member(out, "description", td_str(doc));
}

static void write_input_members(td_output *out, const td_input_spec *input) {
    write_dtypes(out, "dtypes", input->dtypes);
    td_write_flag_member(out, "optional", input->flags & TD_IN_OPTIONAL);
    td_write_flag_member(out, "variadic", input->flags & TD_IN_VARIADIC);
    td_write_flag_member(out, "ragged", input->flags & TD_IN_RAGGED);
}

static void write_default(td_output *out, const td_arg_spec *arg) {
    switch (arg->type) {
    case TD_ARG_INTEGER:
    case TD_ARG_UINT64: write_integer_member(out, "default", arg->fallback); break;
    case TD_ARG_FLAG: td_write_flag_member(out, "default", arg->fallback); break;
    case TD_ARG_CHOICE: td_write_text_member(out, "default", td_str(arg->choices[arg->fallback])); break;
    case TD_ARG_DTYPE: td_write_text_member(out, "default", td_str(td_dtype_name((td_dtype)arg->fallback))); break;
    default: break;
    }
}

static void write_arg_members(td_output *out, const td_arg_spec *arg) {
    static const char *const types[] = {
        [TD_ARG_INTEGER] = "integer",   [TD_ARG_UINT64] = "integer", [TD_ARG_FLAG] = "boolean",
        [TD_ARG_CHOICE] = "choice",     [TD_ARG_DTYPE] = "dtype",    [TD_ARG_TEXT] = "string",
        [TD_ARG_INTEGERS] = "integers", [TD_ARG_ELEMENT] = "value",  [TD_ARG_RESULT] = "value",
        [TD_ARG_RESULTS] = "values"};
    td_write_text_member(out, "type", td_str(types[arg->type]));
    td_write_flag_member(out, "required", arg->presence == TD_ARG_REQUIRED);
    if (arg->presence == TD_ARG_DEFAULTED) write_default(out, arg);
    if (arg->min || arg->max) write_integer_member(out, "min", arg->min);
    if (arg->max && arg->max != INT64_MAX) write_integer_member(out, "max", arg->max);
    if (arg->type == TD_ARG_DTYPE) write_dtypes(out, "choices", arg->dtypes);
    if (arg->type == TD_ARG_CHOICE) write_choices(out, arg->choices);
}

void td_write_op_description(td_output *out, const td_op *op) {
    static const char *const treatments[] = {[TD_ROWS_UNSAID] = "across",
                                             [TD_ROWS_APART] = "apart",
                                             [TD_ROWS_CHECKED] = "checked",
                                             [TD_ROWS_ACROSS] = "across"};
    td_write_named_start(out, td_str(op->name));
    if (op->alias_of) td_write_text_member(out, "alias_of", td_str(op->alias_of->name));
    td_write_text_member(out, "subject", td_str(td_op_subject(op)));
    td_write_text_member(out, "summary", td_str(op->summary));
    td_write_text_member(out, "details", td_str(op->details));
    td_write_text_member(out, "reference", td_str(op->reference));
    td_write_text_member(out, "rows", td_str(treatments[op->rows.treatment]));
    td_write_flag_member(out, "approximate", op->approximate);
    td_output_text(out, ",\"inputs\":[");
    for (size_t i = 0; i < td_op_input_count(op); i++) {
        start_entry(out, i, op->inputs[i].name, op->inputs[i].doc);
        write_input_members(out, &op->inputs[i]);
        td_output_text(out, "}");
    }
    td_output_text(out, "],\"args\":[");
    for (size_t i = 0; i < td_op_arg_count(op); i++) {
        start_entry(out, i, op->args[i].name, op->args[i].doc);
        write_arg_members(out, &op->args[i]);
        td_output_text(out, "}");
    }
    td_output_text(out, "],\"outputs\":[");
    for (size_t i = 0; i < td_op_output_count(op); i++) {
        start_entry(out, i, op->outputs[i].name, op->outputs[i].doc);
        td_output_text(out, "}");
    }
    td_output_text(out, "],\"example\":");
    td_document_write_verbatim(out, td_str(op->example));
    td_output_text(out, "}");
}

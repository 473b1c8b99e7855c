#include "core/pipeline/bind/args.h"

#include "core/base/names.h"

#include <inttypes.h>

static td_dtype dtype_to_read(const td_arg_spec *spec, const td_value *value, td_dtype element) {
    switch (spec->type) {
    case TD_ARG_INTEGER:
    case TD_ARG_INTEGERS: return TD_INT64;
    case TD_ARG_UINT64: return TD_UINT64;
    case TD_ARG_FLAG: return TD_BOOL;
    case TD_ARG_DTYPE: return spec->choices && value->bare && value->bare->has == TD_HAS_INTEGER ? TD_INT64 : TD_STRING;
    case TD_ARG_CHOICE:
    case TD_ARG_TEXT: return TD_STRING;
    default: return element;
    }
}

static td_status check_form(const td_arg_spec *spec, const td_arg *arg, td_dtype dtype, td_error *err) {
    const td_tensor *tensor = &arg->tensor;
    if (tensor->dtype != dtype)
        return td_fail(err, TD_ERR_DTYPE, arg->place, "%s must be %s, not %s", spec->name, td_dtype_name(dtype),
                       td_dtype_name(tensor->dtype));
    bool list = spec->type == TD_ARG_INTEGERS;
    int rank = list ? 1 : 0;
    if (!tensor->ragged && (spec->type == TD_ARG_RESULTS || tensor->rank == rank)) return TD_OK;
    if (tensor->rank == 0)
        return td_fail(err, TD_ERR_ARG, arg->place, "%s must be a list, as in [%s]", spec->name,
                       td_element_text(tensor, 0).text);
    return td_fail(err, TD_ERR_ARG, arg->place, "%s must be %s, but has shape %s", spec->name,
                   list || spec->type == TD_ARG_RESULTS ? "a flat list" : "a single value", td_shape_text(tensor).text);
}

static td_status check_range(const td_arg_spec *spec, const td_arg *arg, td_error *err) {
    if ((!spec->min && !spec->max) || (arg->integer >= spec->min && arg->integer <= spec->max)) return TD_OK;
    bool low = arg->integer < spec->min;
    return td_fail(err, TD_ERR_ARG, arg->place, "%s is %" PRId64 ", but must be at %s %" PRId64, spec->name,
                   arg->integer, low ? "least" : "most", low ? spec->min : spec->max);
}

static td_status read_choice(const td_arg_spec *spec, td_arg *arg, td_error *err) {
    td_string text = *(const td_string *)arg->tensor.data;
    for (arg->integer = 0; spec->choices[arg->integer]; arg->integer++)
        if (td_name_matches(text, spec->choices[arg->integer])) return TD_OK;
    td_hint hint = td_hint_among(text, spec->choices);
    return td_fail(err, TD_ERR_ARG, arg->place, "%s cannot be %s%s", spec->name, td_quote(text).text,
                   td_hint_text(&hint).text);
}

static const char *numbered_dtype(const td_arg_spec *spec, int64_t number) {
    for (int64_t i = 0; spec->choices[i]; i++)
        if (i == number) return spec->choices[i];
    return "";
}

static td_status read_dtype(const td_arg_spec *spec, td_arg *arg, td_error *err) {
    bool numbered = arg->tensor.dtype == TD_INT64;
    td_string name =
        numbered ? td_str(numbered_dtype(spec, td_integer_at(&arg->tensor, 0))) : *(const td_string *)arg->tensor.data;
    if (numbered && !name.size)
        return td_fail(err, TD_ERR_ARG, arg->place, "%s is %s, which is no dtype's number; give a name such as float32",
                       spec->name, td_element_text(&arg->tensor, 0).text);
    td_dtype dtype;
    TD_TRY(td_dtype_parse(name, arg->place, &dtype, err));
    arg->integer = dtype;
    if (td_dtype_in(dtype, spec->dtypes)) return TD_OK;
    return td_fail(err, TD_ERR_ARG, arg->place, "%s is %s, but must be %s", spec->name, td_dtype_name(dtype),
                   td_dtype_set_text(spec->dtypes).text);
}

td_status td_arg_read(const td_arg_spec *spec, td_value *value, td_dtype dtype, td_arg *arg, td_arena *arena,
                      td_error *err) {
    dtype = dtype_to_read(spec, value, dtype);
    bool list = spec->type == TD_ARG_INTEGERS || spec->type == TD_ARG_RESULTS;
    td_reading *reading;
    TD_TRY(td_value_read(value, dtype, TD_READ_DECLARED | (list ? TD_READ_LIST : 0), &reading, arena, err));
    *arg = (td_arg){.given = true, .tensor = reading->tensor, .place = &value->place};
    TD_TRY(check_form(spec, arg, dtype, err));
    switch (spec->type) {
    case TD_ARG_INTEGER:
    case TD_ARG_UINT64:
    case TD_ARG_FLAG: arg->integer = td_integer_at(&arg->tensor, 0); return check_range(spec, arg, err);
    case TD_ARG_CHOICE: return read_choice(spec, arg, err);
    case TD_ARG_DTYPE: return read_dtype(spec, arg, err);
    default: return TD_OK;
    }
}

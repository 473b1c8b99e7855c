#include "core/json/element.h"
#include "core/json/pointer.h"
#include "core/ops/text/characters.h"

enum { X };
enum { POINTER, DTYPE, DEFAULT_VALUE };

static td_phrase pointer_text(const td_call *call) {
    return td_quote(td_text_arg(call, POINTER, ""));
}

/* Words the cursor's refusal as that of an element. */
static td_status refuse_syntax(td_call *call, size_t i, td_status status) {
    if (!td_is_refusal(status)) return status;
    td_error syntax = *call->err;
    return td_fail_element(call, X, i, "cannot be read: %s", syntax.reason);
}

static td_status give_default(td_call *call, size_t i, void *element) {
    const td_arg *fallback = &call->args[DEFAULT_VALUE];
    if (!fallback->given)
        return td_fail_element(call, X, i, "has no value at " TD_PLAIN ", and there is no default_value",
                               pointer_text(call).text);
    memcpy(element, fallback->tensor.data, td_dtype_size(call->out->dtype));
    return TD_OK;
}

/* The cursor is at the value. */
static td_status convert(td_call *call, size_t i, td_json *json, void *element) {
    if (*json->at == '[' || *json->at == '{')
        return td_fail_element(call, X, i, "has " TD_PLAIN " at " TD_PLAIN "; point at one value inside it",
                               *json->at == '[' ? "a list" : "an object", pointer_text(call).text);
    td_json_token token;
    td_string text;
    td_status status = td_json_element_text(json, &token, &text);
    if (status != TD_OK) return refuse_syntax(call, i, status);
    td_dtype dtype = call->out->dtype;
    if (td_is_gap_in(dtype, token.kind, text)) return give_default(call, i, element);
    td_phrase problem;
    if (td_element_convert(token.kind, text, dtype, TD_READ_DECLARED | TD_READ_LOSSLESS, element, &problem) == TD_OK ||
        td_truth_as_number(text, dtype, element))
        return TD_OK;
    return td_fail_element(call, X, i, "has %s at " TD_PLAIN ", which " TD_PLAIN, td_excerpt(token.raw).text,
                           pointer_text(call).text, problem.text);
}

static td_status extract(td_call *call, size_t i, void *element) {
    td_string document = ((const td_string *)call->in[X]->data)[i];
    if (document.size == 0) return give_default(call, i, element);
    td_json json = td_json_open(document, call->arena, call->err);
    td_pointer_target target;
    td_status status = td_pointer_follow(call->prepared, &json, &target);
    if (status != TD_OK) return refuse_syntax(call, i, status);
    switch (target.outcome) {
    case TD_POINTS_AT_NOTHING: return give_default(call, i, element);
    case TD_POINTS_INTO_SCALAR:
        return td_fail_element(call, X, i, "has %s on the way to " TD_PLAIN ", where an object or a list is due",
                               td_excerpt(target.text).text, pointer_text(call).text);
    case TD_POINTS_TWO_WAYS:
        return td_fail_element(call, X, i, "has a key of " TD_PLAIN " twice", pointer_text(call).text);
    default: json.at = target.text.bytes; return convert(call, i, &json, element);
    }
}

static td_status json_extract_infer(td_call *call) {
    call->out->dtype = (td_dtype)call->args[DTYPE].integer;
    TD_NEW(td_pointer, pointer, 1, call->arena, call->err);
    call->prepared = pointer;
    return td_pointer_read(td_text_arg(call, POINTER, ""), call->args[POINTER].place, pointer, call->arena, call->err);
}

static td_status json_extract_run(td_call *call) {
    const td_tensor *x = call->in[X];
    TD_TRY(td_call_alloc_like(call, x));
    size_t width = td_dtype_size(call->out->dtype);
    TD_FOR_TILES_OF(tile, x, call) {
        for (size_t i = tile.first; i < tile.end; i++) TD_TRY(extract(call, i, (char *)call->out->data + i * width));
    }
    return TD_OK;
}

const td_op td_op_json_extract = {
    .name = "JsonExtract",
    .summary = "Reads one value from the JSON in each string.",
    .details = "The value is converted as a record's field is: `\"2.5\"` can be a float, `2.0` an integer, `true` a "
               "number and `7` a string. An empty string, a null, an absent key or item, and `NaN` where `dtype` is no "
               "float give `default_value`, or without one are errors.\n\n"
               "These are always errors: text that is not JSON, a value that does not convert (a list, or `1.5` as a "
               "string), a scalar on the way, and a key of the pointer that is given twice. A pointer may have 64 keys "
               "and 16 KB, and a value beside its way 64 levels. A ragged input keeps its lengths.",
    .reference = "Python's `json.loads`, indexed by each key of the pointer (RFC 6901). A float is rounded once.",
    .example = "{\"args\":{\"pointer\":\"/items/0/price\",\"dtype\":\"float32\",\"default_value\":0},"
               "\"inputs\":{\"x\":[\"{\\\"items\\\":[{\\\"price\\\":2.5}]}\",\"{}\"]}}",
    .inputs = (const td_input_spec[]){{"x", "JSON documents.", TD_ONLY(TD_STRING), TD_IN_RAGGED}, {0}},
    .args =
        (const td_arg_spec[]){
            {"pointer", "A JSON Pointer: a slash before each key or index. In a key, `~1` is `/` and `~0` is `~`.",
             TD_ARG_TEXT, TD_ARG_REQUIRED},
            {"dtype", "The dtype of the result.", TD_ARG_DTYPE, .fallback = TD_STRING, .dtypes = TD_ANY},
            {"default_value", "What a null or absent value gives.", TD_ARG_RESULT, TD_ARG_OPTIONAL},
            {0}},
    .outputs = (const td_output_spec[]){{"output", "The values, shaped like `x`."}, {0}},
    .cost = 40,
    .text_cost = 4,
    .rows = {TD_ROWS_APART},
    .infer = json_extract_infer,
    .run = json_extract_run,
};

#include "core/stored/missing.h"

#include "core/json/element.h"

#include <math.h>

typedef struct {
    td_missing *missing;
    td_string *texts;
} listing;

static td_status read_listed(td_json *json, const td_place *place, void *context) {
    listing *list = context;
    td_tensor *values = &list->missing->values;
    if (place->index == TD_MOST_MISSING_VALUES)
        return td_fail(json->err, TD_ERR_ARG, place, "%s may list at most %d values", td_place_text(place->parent).text,
                       TD_MOST_MISSING_VALUES);
    if (strchr("[{", td_json_peek(json))) return td_json_fail_type(json, place, "a single value");
    td_json_token token;
    td_string text;
    TD_TRY(td_json_element_text(json, &token, &text));
    if (token.kind == TD_JSON_NULL) return TD_OK; /* which is missing anyway */

    void *element = (char *)values->data + td_tensor_bytes(values);
    td_phrase problem;
    if (td_element_convert(token.kind, text, values->dtype, TD_READ_DECLARED | TD_READ_LOSSLESS, element, &problem) ==
        TD_OK) {
        values->shape[0]++;
        return TD_OK;
    }
    list->texts[list->missing->text_count++] = text;
    if (values->dtype == TD_STRING) ((td_string *)values->data)[values->shape[0]++] = text; /* 1.5 is "1.5" in CSV */
    return TD_OK;
}

td_status td_missing_read(td_declaration *declaration, const td_place *place, td_arena *arena, td_error *err) {
    td_missing *missing = &declaration->missing;
    TD_NEW(td_string, texts, TD_MOST_MISSING_VALUES, arena, err);
    missing->texts = texts;
    missing->values = (td_tensor){.dtype = declaration->type.dtype, .rank = 1, .shape = {TD_MOST_MISSING_VALUES}};
    TD_TRY(td_tensor_alloc(&missing->values, arena, err));
    missing->values.shape[0] = 0;
    td_json json = td_json_open(missing->written, arena, err);
    return td_json_array(&json, place, read_listed, &(listing){missing, texts});
}

static bool has_string(const td_string *strings, size_t count, td_string text) {
    for (size_t i = 0; i < count; i++)
        if (td_string_equal(strings[i], text)) return true;
    return false;
}

static bool has_float(const td_tensor *values, const void *element) {
    double value = td_float_of(values->dtype, element);
    for (size_t i = 0; i < (size_t)values->shape[0]; i++) {
        double listed = td_float_at(values, i);
        if (listed == value || (isnan(listed) && isnan(value))) return true;
    }
    return false;
}

bool td_is_listed_value(const td_declaration *input, const void *element) {
    if (!td_lists_values(input)) return false;
    const td_tensor *values = &input->missing.values;
    size_t count = (size_t)values->shape[0], width = td_dtype_size(values->dtype);
    if (values->dtype == TD_STRING) return has_string(values->data, count, *(const td_string *)element);
    if (td_dtype_in(values->dtype, TD_ANY_FLOAT)) return has_float(values, element);
    for (size_t i = 0; i < count; i++)
        if (memcmp((const char *)values->data + i * width, element, width) == 0) return true;
    return false;
}

bool td_is_listed_text(const td_declaration *input, td_string text) {
    return has_string(input->missing.texts, input->missing.text_count, text);
}

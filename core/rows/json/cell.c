#include "core/rows/json/cell.h"

#include "core/io/json/quick_element.h"
#include "core/json/element.h"

/* Reads an element in its usual form, unless it is listed as missing. Returns where it ends, before `end`; or NULL. */
TD_INLINE const char *read_quickly(const td_column *column, const char *at, const char *end, td_dtype dtype,
                                   void *element) {
    const char *next = td_quick_element(at, end, dtype, element, 0);
    if (!next || next == end) return NULL;
    if (*next != ',' && *next != '}' && *next != ']' && !td_json_is_space(*next)) return NULL;
    return td_needs_full_rules(column->input, element) ? NULL : next;
}

/* Sets *count to the items of a flat list of usual elements; or to -1, with nothing read, for any other list. */
TD_INLINE td_status read_flat_list(td_column *column, td_json *json, td_dtype dtype, int64_t *count) {
    const char *at = json->at + 1, *end = json->end;
    size_t added = 0;
    for (;; at++) {
        if (at < end && *at == ' ') at++;
        if (at == end) break;
        void *element = td_column_add(column, 1);
        if (!element) return td_failure(column->err);
        added++;
        at = read_quickly(column, at, end, dtype, element);
        if (at && *at == ']') {
            json->at = at + 1;
            *count = (int64_t)added;
            return TD_OK;
        }
        if (!at || *at != ',') break;
    }
    td_column_remove(column, added);
    *count = -1;
    return TD_OK;
}

static td_status try_flat_list(td_column *column, td_json *json, int64_t *count) {
    switch (column->input->type.dtype) { /* a loop of its own for each common dtype */
    case TD_INT64: return read_flat_list(column, json, TD_INT64, count);
    case TD_FLOAT32: return read_flat_list(column, json, TD_FLOAT32, count);
    case TD_STRING: return read_flat_list(column, json, TD_STRING, count);
    default: return read_flat_list(column, json, column->input->type.dtype, count);
    }
}

static td_status end_value(td_column *column, bool is_row, const td_row_shape *shape, const td_place *place) {
    return is_row ? td_column_end_row(column, shape, place) : td_column_end_item(column, shape, place);
}

static td_status read_any_list(td_column *column, bool is_row, td_json *json, const td_place *place) {
    td_literal list;
    TD_TRY(td_literal_scan(json, place, &list));
    if (list.offsets)
        return td_fail(json->err, TD_ERR_SHAPE, place, "the lists in %s differ in length; only its own length may vary",
                       td_place_text(place).text);
    td_tensor elements = {.dtype = column->input->type.dtype, .rank = 1, .shape = {(int64_t)list.count}};
    elements.data = td_column_add(column, list.count);
    if (!elements.data) return td_failure(json->err);
    td_row_shape shape = td_row_shape_of(&list);
    const int64_t row = td_column_held_rows(column);
    TD_TRY(end_value(column, is_row, &shape, place));

    td_gaps gaps = td_gaps_start(column->input, td_declares_vector(column->input), list.count, json->arena, json->err);
    TD_TRY(td_literal_read_by_rule(&list, place, &gaps.rule, elements.data, json->arena, json->err));
    TD_TRY(td_gaps_mark_listed(&gaps, &elements));
    TD_TRY(td_gaps_fill(&gaps, &elements, place));
    return td_column_count_defaults(column, row, gaps.defaults_used);
}

static td_status read_list(td_column *column, bool is_row, td_json *json, const td_place *place) {
    int64_t count = -1;
    if (td_suits_quick_readers(json)) TD_TRY(try_flat_list(column, json, &count));
    if (count < 0) return read_any_list(column, is_row, json, place);
    return end_value(column, is_row, &(td_row_shape){1, {count}}, place);
}

/* pandas has NaN for a missing list too, and there it cannot be a float's own value. */
static bool is_nan_for_list(const td_column *column, bool is_row, td_json_token token) {
    return token.kind == TD_JSON_NONFINITE && *token.raw.bytes == 'N' && column->row.rank > (is_row ? 0 : 1);
}

/* Room for the element has been added. */
static td_status read_any_scalar(td_column *column, bool is_row, void *element, td_json *json, const td_place *place) {
    td_json_token token;
    td_string text;
    TD_TRY(td_json_element_text(json, &token, &text));
    bool missing = is_nan_for_list(column, is_row, token);
    td_phrase problem;
    td_status status = missing ? TD_OK : td_cell_convert(column->input, token.kind, text, element, &missing, &problem);
    if (missing) {
        td_column_remove(column, 1);
        return is_row ? td_column_add_missing(column, token.raw, place)
                      : td_column_add_missing_item(column, token.raw, place);
    }
    TD_TRY(is_row ? td_column_end_scalar(column, place) : td_column_end_item(column, &(td_row_shape){0}, place));
    if (status == TD_OK) return TD_OK;
    return td_fail(json->err, status, place, "%s: %s %s", td_place_text(place).text, td_excerpt(token.raw).text,
                   problem.text);
}

static td_status fail_object(const td_json *json, const td_place *place) {
    return td_fail(json->err, TD_ERR_ARG, place, "%s is an object, where a number, string or list is due",
                   td_place_text(place).text);
}

TD_INLINE td_status read_value(td_column *column, bool is_row, td_json *json, const td_place *place) {
    char first = td_json_peek(json);
    if (first == '[') return read_list(column, is_row, json, place);
    if (first == '{') return fail_object(json, place);
    void *element = td_column_add(column, 1);
    if (!element) return td_failure(json->err);
    td_dtype dtype = column->input->type.dtype;
    const char *next = td_suits_quick_readers(json) ? read_quickly(column, json->at, json->end, dtype, element) : NULL;
    if (!next) return read_any_scalar(column, is_row, element, json, place);
    json->at = next;
    return is_row ? td_column_end_scalar(column, place) : td_column_end_item(column, &(td_row_shape){0}, place);
}

td_status td_read_json_row(td_column *column, td_json *json, const td_place *place) {
    return read_value(column, true, json, place);
}

td_status td_read_json_item(td_column *column, td_json *json, const td_place *place) {
    return read_value(column, false, json, place);
}

td_status td_pass_refused_json(td_json *json, const char *start, const td_place *place, td_status status) {
    json->at = start;
    if (!td_is_refusal(status)) return status;
    TD_TRY(td_json_skip(json, NULL));
    if (status != TD_ERR_MALFORMED) return status;
    return td_fail(json->err, status, place, "%s has a string with half of a surrogate pair, such as \\ud83d alone",
                   td_place_text(place).text);
}

td_status td_read_json_null(td_column *column, td_json *json, const td_place *place) {
    TD_TRY(td_json_skip(json, NULL));
    if (!td_dtype_in(column->input->type.dtype, TD_ANY_FLOAT) || column->row.rank > 0)
        return td_fail(json->err, TD_ERR_VALUE, place, "%s is null, which input %s cannot hold; leave the field out",
                       td_place_text(place).text, column->input->name.bytes);
    td_json nan = td_json_open(td_str("NaN"), json->arena, json->err);
    return td_read_json_row(column, &nan, place);
}

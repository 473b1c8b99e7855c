/* One JSON value as a row of a column, or as an item of its current row. */
#pragma once

#include "core/io/json/quick_element.h"
#include "core/rows/column.h"

td_status td_read_json_row(td_column *column, td_json *json, const td_place *place);
td_status td_read_json_item(td_column *column, td_json *json, const td_place *place);

/* The quick readers stop at the first character that is no part of a number, so the text must end with one. */
static inline bool td_suits_quick_readers(const td_json *json) {
    return json->at < json->end && (json->end[-1] == '}' || json->end[-1] == ']' || td_json_is_space(json->end[-1]));
}

/* Reads an element in its usual form, unless it is listed as missing. Returns where it ends, before `end`; or NULL. */
TD_INLINE const char *td_read_quickly(const td_column *column, const char *at, const char *end, td_dtype dtype,
                                      void *element) {
    const char *next = td_quick_element(at, end, dtype, element, 0);
    if (!next || next == end) return NULL;
    if (*next != ',' && *next != '}' && *next != ']' && !td_json_is_space(*next)) return NULL;
    return td_lists_values(column->input) && td_is_listed_value(column->input, element) ? NULL : next;
}

/* td_read_json_row for the usual row, a single value like those before it. False, with nothing read, for any other. */
TD_INLINE bool td_try_plain_row(td_column *column, td_json *json) {
    bool has_room = (size_t)(column->end - column->free) > sizeof(td_string);
    if (!has_room || !column->rank_is_fixed || column->row.rank != 0 || !td_suits_quick_readers(json)) return false;
    td_dtype dtype = column->input->type.dtype;
    const char *next = td_read_quickly(column, json->at, json->end, dtype, column->free);
    if (!next) return false;
    json->at = next;
    column->free += td_dtype_size(dtype);
    column->rows++;
    return true;
}

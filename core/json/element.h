/* The rules for turning one JSON scalar into one element of a dtype. */
#pragma once

#include "core/base/dtype.h"
#include "core/base/read_flags.h"
#include "core/json/cursor.h"

/* `text` is a string token's content, else its raw text. Returns TD_OK, or a code and what is wrong with the value. */
td_status td_element_convert(td_json_kind kind, td_string text, td_dtype dtype, unsigned flags, void *element,
                             td_phrase *problem);

/* Two more rules for a record's field. The first: null is missing, and so is NaN where the dtype has none. */
static inline bool td_is_gap_in(td_dtype dtype, td_json_kind kind, td_string text) {
    return kind == TD_JSON_NULL ||
           (kind == TD_JSON_NONFINITE && *text.bytes == 'N' && !td_dtype_in(dtype, TD_ANY_FLOAT));
}

/* The second: true and false, in any letter case, are 1 and 0. False for other text, or if the dtype is string. */
bool td_truth_as_number(td_string text, td_dtype dtype, void *element);

/* Reads the scalar at the cursor, and gives the text that td_element_convert takes. */
td_status td_json_element_text(td_json *json, td_json_token *token, td_string *text);

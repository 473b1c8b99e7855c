/* The rules for turning one JSON scalar into one element of a dtype. */
#pragma once

#include "core/base/dtype.h"
#include "core/base/read_flags.h"
#include "core/json/cursor.h"

/* `text` is a string token's content, else its raw text. Returns TD_OK, or a code and what is wrong with the value. */
td_status td_element_convert(td_json_kind kind, td_string text, td_dtype dtype, unsigned flags, void *element,
                             td_phrase *problem);

/* Reads the scalar at the cursor, and gives the text that td_element_convert takes. */
td_status td_json_element_text(td_json *json, td_json_token *token, td_string *text);

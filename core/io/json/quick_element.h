/* The usual forms of one element, for loops that read many. */
#pragma once

#include "core/base/element.h"
#include "core/json/cursor.h"
#include "core/json/plain.h"
#include "core/numbers/quick.h"

/* The quick readers stop at the first character that is no part of a number, so the text must end with one. */
static inline bool td_suits_quick_readers(const td_json *json) {
    return json->at < json->end && (json->end[-1] == '}' || json->end[-1] == ']' || td_json_is_space(json->end[-1]));
}

/* Writes element i of `data` and returns the end of its text, or gives NULL to leave it to the full rules. `at` is
 * before `end`, and a bracket or white space lies ahead. The caller checks what follows the element. */
TD_INLINE const char *td_quick_element(const char *at, const char *end, td_dtype dtype, char *data, size_t i) {
    int64_t integer = 0;
#define QUICK_INTEGER(type, lowest, highest)                                                                           \
    at = td_quick_integer(at, end, lowest, highest, &integer);                                                         \
    ((type *)data)[i] = (type)integer;                                                                                 \
    return at
    switch (dtype) {
    case TD_INT8: QUICK_INTEGER(int8_t, INT8_MIN, INT8_MAX);
    case TD_INT16: QUICK_INTEGER(int16_t, INT16_MIN, INT16_MAX);
    case TD_INT32: QUICK_INTEGER(int32_t, INT32_MIN, INT32_MAX);
    case TD_INT64: QUICK_INTEGER(int64_t, INT64_MIN, INT64_MAX);
    case TD_UINT8: QUICK_INTEGER(uint8_t, 0, UINT8_MAX);
    case TD_UINT16: QUICK_INTEGER(uint16_t, 0, UINT16_MAX);
    case TD_UINT32: QUICK_INTEGER(uint32_t, 0, UINT32_MAX);
    case TD_UINT64: QUICK_INTEGER(uint64_t, 0, INT64_MAX);
    case TD_FLOAT32: return td_quick_float32(at, end, (float *)data + i);
    case TD_FLOAT64: return td_quick_float64(at, end, (double *)data + i);
    case TD_STRING: {
        if (*at != '"') return NULL;
        const char *close = td_skip_plain_text(at + 1, end);
        ((td_string *)data)[i] = td_span(at + 1, close);
        return close < end && *close == '"' ? close + 1 : NULL;
    }
    default: return NULL;
    }
#undef QUICK_INTEGER
}

#include "api/http/request.h"

const char *const td_header_names[TD_HEADER_COUNT] = {
    [TD_HEADER_CONTENT_TYPE] = "Content-Type",
    [TD_HEADER_CONTENT_ENCODING] = "Content-Encoding",
    [TD_HEADER_ACCEPT] = "Accept",
    [TD_HEADER_AUTHORIZATION] = "Authorization",
    [TD_HEADER_PIPELINE] = "X-Tensord-Pipeline",
    [TD_HEADER_INFERENCE_LENGTH] = "Inference-Header-Content-Length",
};

/* As td_split at ';', but one inside quotes is text, as is whatever follows a backslash there. */
static td_string take_parameter(td_string *rest) {
    td_string whole = *rest;
    bool quoted = false;
    for (size_t i = 0; i < whole.size; i++) {
        if (quoted && whole.bytes[i] == '\\') {
            i++;
            continue;
        }
        if (whole.bytes[i] == '"') quoted = !quoted;
        if (quoted || whole.bytes[i] != ';') continue;
        *rest = td_span(whole.bytes + i + 1, whole.bytes + whole.size);
        return (td_string){whole.bytes, i};
    }
    *rest = (td_string){0};
    return whole;
}

td_string td_header_parameter(td_string header, const char *name) {
    while (header.size) {
        td_string value = take_parameter(&header), key = td_trim(td_split(&value, '='));
        if (!value.bytes || !td_equal_ignoring_case(key, name)) continue;
        value = td_trim(value);
        bool quoted = value.size > 1 && value.bytes[0] == '"' && value.bytes[value.size - 1] == '"';
        return quoted ? (td_string){value.bytes + 1, value.size - 2} : value;
    }
    return (td_string){0};
}

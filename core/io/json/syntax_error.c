/* Says where JSON went wrong, and what the writer probably meant. */
#include "core/io/json/cursor.h"
#include "core/io/npy.h"
#include "core/io/safetensors.h"

static const char *hint_for_whole_text(td_string text) {
    if (td_starts_with(text, "\x1F\x8B")) return "; this is gzip, which needs Content-Encoding: gzip";
    if (td_starts_with(text, "PK\x03\x04")) return "; this is a ZIP or .npz file: send .npy or safetensors";
    if (td_looks_like_safetensors(text))
        return "; this looks like safetensors, which needs Content-Type: application/x-safetensors";
    if (td_is_npy(text)) return "; this is a .npy file, which cannot go here";
    return NULL;
}

static const char *hint_at(const td_json *json) {
    static const struct {
        const char *found, *hint;
    } slips[] = {
        {"'", "; JSON strings take double quotes, and Windows shells need the body in a file: curl -d @body.json"},
        {"\xE2\x80\x9C", "; use plain quotes, not typographic ones"},
        {"\xE2\x80\x9D", "; use plain quotes, not typographic ones"},
        {"\xC2\xA0", "; this is a no-break space"},
        {"//", "; JSON has no comments"},
        {"/*", "; JSON has no comments"},
        {"#", "; JSON has no comments"},
        {"True", "; JSON has true, false and null"},
        {"False", "; JSON has true, false and null"},
        {"None", "; JSON has true, false and null"},
        {"nan", "; write NaN, Infinity or -Infinity"},
        {"inf", "; write NaN, Infinity or -Infinity"},
    };
    td_string rest = td_span(json->at, json->end), before = td_trim(td_span(json->begin, json->at));
    for (size_t i = 0; i < sizeof slips / sizeof *slips; i++)
        if (td_starts_with(rest, slips[i].found)) return slips[i].hint;
    if (before.size && before.bytes[before.size - 1] == ',' && (*rest.bytes == ']' || *rest.bytes == '}'))
        return "; remove the comma before it";
    uint32_t code_point;
    return td_utf8_decode(json->at, json->end, &code_point) ? "" : "; save the text as UTF-8";
}

void td_json_set_syntax_error(const td_json *json, const char *expected) {
    td_string text = td_span(json->begin, json->end);
    const char *hint = hint_for_whole_text(text), *encoding = hint ? NULL : td_wide_encoding(text);
    if (encoding) {
        td_error_set(json->err, TD_ERR_MALFORMED, NULL, "the JSON is %s text; save it as UTF-8", encoding);
        return;
    }
    size_t line = 1, column = 1;
    for (const char *at = json->begin; at < json->at; at++) {
        line += *at == '\n';
        column = *at == '\n' ? 1 : column + ((*at & 0xC0) != 0x80);
    }
    td_string rest = td_span(json->at, json->end), found = td_split(&rest, '\n');
    if (found.size > 16 || found.size == 0) found.size = found.size ? 16 : json->at < json->end;
    td_error_set(json->err, TD_ERR_MALFORMED, NULL, "invalid JSON at line %zu, column %zu: expected %s, ", line, column,
                 expected);
    if (json->at == json->end)
        td_error_append(json->err, "but the text %s", td_trim(text).size ? "ends there" : "is empty");
    else
        td_error_append(json->err, "found `%s`%s", td_excerpt(found).text, hint ? hint : hint_at(json));
}

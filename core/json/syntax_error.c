/* Says where JSON went wrong, and what the writer probably meant. */
#include "core/base/magic.h"
#include "core/json/cursor.h"

typedef struct {
    const char *hint;
    td_advice advice;
} other_format;

/* With no hint if the text is none that is known. */
static other_format recognise(td_string text) {
    if (td_starts_with(text, "\x1F\x8B")) return (other_format){"; this is gzip", TD_DECLARE_GZIP};
    if (td_foreign_format(text)) return (other_format){td_foreign_format(text)};
    if (td_looks_like_safetensors(text)) return (other_format){"; this looks like safetensors", TD_DECLARE_SAFETENSORS};
    if (td_is_npy(text)) return (other_format){"; this is a .npy file, which cannot go here"};
    return (other_format){0};
}

const char *td_json_likely_slip(const td_json *json) {
    static const struct {
        const char *found, *hint;
    } slips[] = {
        {"'", "; JSON strings take double quotes"},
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

/* Both count from 1, and a column is a character. */
static void locate(const td_json *json, size_t *line, size_t *column) {
    *line = json->lines_before + 1;
    *column = 1;
    for (const char *at = json->begin; at < json->at; at++) {
        if (!td_continues_character(*at)) ++*column;
        if (*at == '\n') {
            ++*line;
            *column = 1;
        }
    }
}

/* The start of the rest of the line, or the line's end itself. The cursor is not at the end of the text. */
static td_string text_at(const td_json *json) {
    enum { SHOWN_BYTES = 16 };
    td_string rest = td_span(json->at, json->end), found = td_split(&rest, '\n');
    if (found.size > SHOWN_BYTES) found.size = SHOWN_BYTES;
    if (found.size == 0) found.size = 1;
    return found;
}

void td_json_set_syntax_error(const td_json *json, const char *expected) {
    td_string text = td_span(json->begin, json->end);
    other_format other = recognise(text);
    const char *encoding = other.hint ? NULL : td_wide_encoding(text);
    if (encoding) {
        td_error_set(json->err, TD_ERR_MALFORMED, NULL, "the JSON is " TD_PLAIN " text; save it as UTF-8", encoding);
        return;
    }
    size_t line, column;
    locate(json, &line, &column);
    td_error_set(json->err, TD_ERR_MALFORMED, NULL, "invalid JSON at line %zu, column %zu: expected " TD_PLAIN ", ",
                 line, column, expected);
    json->err->column = (int64_t)column;
    td_error_in_line(json->err, line);
    if (json->at == json->end) {
        td_error_append(json->err, "but the text " TD_PLAIN, td_trim(text).size ? "ends there" : "is empty");
        return;
    }
    td_error_append(json->err, "found `%s`" TD_PLAIN, td_excerpt(text_at(json)).text,
                    other.hint ? other.hint : td_json_likely_slip(json));
    td_error_advise(json->err, !other.hint && *json->at == '\'' ? TD_QUOTE_FOR_SHELL : other.advice);
}

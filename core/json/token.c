/* JSON's scalars. */
#include "core/json/cursor.h"
#include "core/json/escapes.h"
#include "core/json/plain.h"

enum { STRETCH = 256 << 10 }; /* bytes of one string between polls */

static td_status poll_within_string(td_json *json) {
    return json->arena ? td_work_poll(&json->arena->work, json->err) : TD_OK;
}

static bool take(td_json *json, const char *word) {
    if (!td_starts_with(td_span(json->at, json->end), word)) return false;
    json->at += strlen(word);
    return true;
}

static bool take_char(td_json *json, char a, char b) {
    bool found = json->at < json->end && (*json->at == a || *json->at == b);
    json->at += found;
    return found;
}

static td_status take_digits(td_json *json) {
    const char *start = json->at;
    while (json->at < json->end && td_is_digit(*json->at)) json->at++;
    return json->at > start ? TD_OK : td_json_fail(json, "a digit");
}

static td_status scan_number(td_json *json, td_json_kind *kind) {
    take_char(json, '-', '-');
    *kind = TD_JSON_NONFINITE;
    if (json->at < json->end && *json->at == 'I' && take(json, "Infinity")) return TD_OK;
    *kind = TD_JSON_INTEGER;
    const char *first = json->at;
    TD_TRY(take_digits(json));
    if (*first == '0' && json->at > first + 1) {
        json->at = first;
        return td_json_fail(json, "a number with no leading zero");
    }
    if (take_char(json, '.', '.')) {
        *kind = TD_JSON_FRACTION;
        TD_TRY(take_digits(json));
    }
    if (!take_char(json, 'e', 'E')) return TD_OK;
    *kind = TD_JSON_FRACTION;
    take_char(json, '+', '-');
    return take_digits(json);
}

/* The value of \uXXXX at `at`, or -1. */
static int32_t code_unit(const char *at, const char *end) {
    if (end - at < 6 || at[0] != '\\' || at[1] != 'u') return -1;
    int32_t unit = 0;
    for (int i = 2; i < 6; i++) {
        int letter = at[i] | 0x20;
        if (!td_is_digit(at[i]) && (letter < 'a' || letter > 'f')) return -1;
        unit = unit * 16 + (td_is_digit(at[i]) ? at[i] - '0' : letter - 'a' + 10);
    }
    return unit;
}

/* What the two-character escape at `at` stands for, or NUL if it is none. */
static char short_escape(const char *at, const char *end) {
    return (char)(end - at > 1 && *at == '\\' ? td_escape_meanings[(unsigned char)at[1]] : '\0');
}

/* The size of the \u escape, or pair of them, at `at`; 0 if it is not a valid one. */
static size_t read_escape(const char *at, const char *end, uint32_t *code_point) {
    int32_t high = code_unit(at, end);
    if (high < 0 || (high >= 0xDC00 && high <= 0xDFFF)) return 0;
    *code_point = (uint32_t)high;
    if (high < 0xD800 || high > 0xDBFF) return 6;
    int32_t low = code_unit(at + 6, end);
    if (low < 0xDC00 || low > 0xDFFF) return 0;
    *code_point = (uint32_t)(0x10000 + ((high - 0xD800) << 10) + (low - 0xDC00));
    return 12;
}

/* Checks a string from the cursor to its closing quote. With `out`, it also writes the content there, where there is
 * room for the string as written and TD_UNESCAPE_SPARE bytes more. */
TD_INLINE td_status walk_string(td_json *json, char **out) {
    const char *end = json->end;
    for (const char *at = json->at, *polled = at;;) {
        if (at - polled > STRETCH) {
            TD_TRY(poll_within_string(json));
            polled = at;
        }
        const char *stop = td_skip_plain_text(at, out && end - at > 8 ? at + 8 : end);
        if (out) {
            if (end - at >= 8)
                memcpy(*out, at, 8);
            else
                memcpy(*out, at, (size_t)(stop - at));
            *out += stop - at;
        }
        char meaning = short_escape(at = stop, end);
        if (meaning) {
            at += 2;
            if (out) {
                *(*out)++ = meaning;
                at = td_unescape_ascii(at, end - at > STRETCH ? at + STRETCH : end, out);
            }
            continue;
        }
        json->at = at;
        if (at == end) return td_json_fail(json, "a closing quote");
        if (take_char(json, '"', '"')) return TD_OK;
        if ((unsigned char)*at < ' ')
            return td_json_fail(json, "a closing quote, or an escape such as \\t or \\n for a control character");
        if ((signed char)*at > 0 && *at != '\\') continue;
        if (out && json->escapes_bytes && code_unit(at, end) >> 7 == 0xDC80 >> 7) {
            *(*out)++ = (char)code_unit(at, end);
            at += 6;
            continue;
        }
        uint32_t code_point;
        size_t size = *at == '\\' ? read_escape(at, end, &code_point) : td_utf8_decode(at, end, &code_point);
        if (!size && !out && code_unit(at, end) >= 0) size = 6; /* a lone surrogate is JSON, though it is no text */
        if (!size)
            return td_json_fail(json, *at == '\\' ? "an escape such as \\\\, \\n or \\u00e9, with surrogates in pairs"
                                                  : "UTF-8 text");
        if (out) *out += td_utf8_encode(*out, code_point);
        at += size;
    }
}

const char *td_json_closing_quote(const char *at, const char *end) {
    for (const char *start = at; (at = memchr(at, '"', (size_t)(end - at))); at++) {
        const char *backslashes = at;
        while (backslashes > start && backslashes[-1] == '\\') backslashes--;
        if ((at - backslashes) % 2 == 0) return at;
    }
    return end;
}

/* td_json_closing_quote, by stretches. None ends at a backslash, so none starts with an escaped quote. */
static td_status find_closing_quote(td_json *json, const char *at, const char **close) {
    for (;;) {
        const char *stop = json->end - at > STRETCH ? at + STRETCH : json->end;
        while (stop < json->end && stop[-1] == '\\') stop++;
        *close = at = td_json_closing_quote(at, stop);
        if (at < stop || stop == json->end) return TD_OK;
        TD_TRY(poll_within_string(json));
    }
}

td_status td_json_string(td_json *json, const td_place *place, td_string *text) {
    if (td_json_peek(json) != '"') return td_json_fail_type(json, place, "a string");
    const char *start = ++json->at, *close = td_skip_plain_text(start, json->end);
    bool plain = close < json->end && *close == '"';
    if (!plain) TD_TRY(find_closing_quote(json, start, &close));
    *text = td_span(start, close);
    if (plain) {
        json->at = close + 1;
        return TD_OK;
    }
    if (!memchr(start, '\\', text->size)) return walk_string(json, NULL);
    char *content = td_arena_alloc(json->arena, text->size + TD_UNESCAPE_SPARE, 1, json->err), *out = content;
    if (!content) return td_failure(json->err);
    TD_TRY(walk_string(json, &out));
    *text = td_span(content, out);
    return TD_OK;
}

td_status td_json_scalar(td_json *json, td_json_token *token) {
    char first = td_json_peek(json);
    const char *start = json->at;
    *token = (td_json_token){.kind = TD_JSON_STRING};
    if (take_char(json, '"', '"'))
        TD_TRY(walk_string(json, NULL));
    else if (first == '-' || td_is_digit(first))
        TD_TRY(scan_number(json, &token->kind));
    else if (take(json, "true") || take(json, "false"))
        token->kind = TD_JSON_BOOL;
    else if (take(json, "null"))
        token->kind = TD_JSON_NULL;
    else if (take(json, "NaN") || take(json, "Infinity"))
        token->kind = TD_JSON_NONFINITE;
    else
        return td_json_fail(json, "a value");
    token->raw = td_span(start, json->at);
    return TD_OK;
}

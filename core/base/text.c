#include "core/base/text.h"

#include <strings.h>

bool td_starts_with(td_string text, const char *prefix) {
    size_t size = strlen(prefix);
    return text.size >= size && td_string_is((td_string){text.bytes, size}, prefix);
}

bool td_equal_ignoring_case(td_string text, const char *word) {
    return text.size == strlen(word) && (text.size == 0 || strncasecmp(text.bytes, word, text.size) == 0);
}

td_string td_split(td_string *rest, char separator) {
    td_string whole = *rest;
    const char *found = whole.size ? memchr(whole.bytes, separator, whole.size) : NULL;
    *rest = found ? td_span(found + 1, whole.bytes + whole.size) : (td_string){0};
    return found ? td_span(whole.bytes, found) : whole;
}

bool td_parse_digits(td_string text, uint64_t *value) {
    *value = 0;
    for (size_t i = 0; i < text.size; i++)
        if (!td_is_digit(text.bytes[i]) || __builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, text.bytes[i] - '0', value))
            return false;
    return text.size > 0;
}

static size_t utf8_size(uint32_t code_point) {
    if (code_point > 0x10FFFF || (code_point >= 0xD800 && code_point <= 0xDFFF)) return 0;
    return code_point < 0x80 ? 1 : code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;
}

size_t td_utf8_decode(const char *at, const char *end, uint32_t *code_point) {
    unsigned char lead = (unsigned char)*at;
    *code_point = lead;
    if (lead < 0x80) return 1;
    size_t size = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
    if (lead < 0xC0 || lead > 0xF4 || size > (size_t)(end - at)) return 0;
    *code_point = lead & (0x7FU >> size);
    for (size_t i = 1; i < size; i++) {
        if (!td_continues_character(at[i])) return 0;
        *code_point = *code_point << 6 | (at[i] & 0x3F);
    }
    return utf8_size(*code_point) == size ? size : 0;
}

size_t td_utf8_encode(char *out, uint32_t code_point) {
    size_t size = utf8_size(code_point);
    for (size_t i = size; i > 1; i--, code_point >>= 6) out[i - 1] = (char)(0x80 | (code_point & 0x3F));
    if (size) out[0] = (char)(size == 1 ? code_point : (0xF00U >> size) | code_point);
    return size;
}

/* The size of the longest prefix that is UTF-8. */
static size_t utf8_prefix(td_string text) {
    size_t at = 0;
    uint32_t code_point;
    while (at < text.size) {
        size_t size = td_utf8_decode(text.bytes + at, text.bytes + text.size, &code_point);
        if (!size) break;
        at += size;
    }
    return at;
}

bool td_is_utf8(td_string text) {
    return utf8_prefix(text) == text.size;
}

void td_utf8_repair(char *text) {
    const char *end = text + strlen(text);
    while ((text += utf8_prefix(td_span(text, end))) < end) *text = '?';
}

td_string td_skip_byte_order_mark(td_string text) {
    return td_starts_with(text, "\xEF\xBB\xBF") ? (td_string){text.bytes + 3, text.size - 3} : text;
}

const char *td_wide_encoding(td_string text) {
    if (text.size < 4) return NULL;
    const char *b = text.bytes;
    /* Text mostly starts with ASCII, whose other bytes are zeros: before it if big-endian, and else after. */
    bool big_32 = !b[0] && !b[1] && b[3], little_32 = b[0] && !b[2] && !b[3];
    if (big_32 || little_32) return "UTF-32";
    bool big_16 = !b[0] && b[1] && !b[2], little_16 = b[0] && !b[1] && !b[3];
    bool marked = td_starts_with(text, "\xFF\xFE") || td_starts_with(text, "\xFE\xFF");
    return marked || big_16 || little_16 ? "UTF-16" : NULL;
}

/* Byte strings, and the few things that every layer does with them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* A view of any bytes, with no terminator. Also the element of a string tensor, where `bytes` is never NULL. */
typedef struct {
    const char *bytes;
    size_t size;
} td_string;

static inline td_string td_str(const char *text) {
    return (td_string){text, strlen(text)};
}

static inline td_string td_span(const char *begin, const char *end) {
    return (td_string){begin, (size_t)(end - begin)};
}

static inline bool td_string_equal(td_string a, td_string b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.bytes, b.bytes, a.size) == 0);
}

static inline bool td_string_is(td_string text, const char *word) {
    return td_string_equal(text, td_str(word));
}

static inline bool td_is_digit(char c) {
    return c >= '0' && c <= '9';
}

/* Space, \t, \n, \v, \f or \r, whatever the locale. */
static inline bool td_is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline int td_lower_letter(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool td_starts_with(td_string text, const char *prefix);
bool td_equal_ignoring_case(td_string text, const char *word);

/* Inline, since operators trim every field. */
static inline td_string td_trim(td_string text) {
    size_t first = 0, end = text.size;
    while (first < end && td_is_space(text.bytes[first])) first++;
    while (first < end && td_is_space(text.bytes[end - 1])) end--;
    return (td_string){first ? text.bytes + first : text.bytes, end - first}; /* NULL may not be added to */
}

/* Returns the text up to the next `separator` and moves `rest` past it. rest->bytes is NULL after the last piece. */
td_string td_split(td_string *rest, char separator);

/* Digits alone. False if there is anything else, or the number is past 64 bits. */
bool td_parse_digits(td_string text, uint64_t *value);

static inline bool td_continues_character(char byte) {
    return (byte & 0xC0) == 0x80;
}

/* With no early exit, and so quick for short text and for text that passes. */
static inline bool td_is_all_ascii(td_string text) {
    uint64_t seen = 0, word;
    if (text.size < sizeof word) {
        for (size_t i = 0; i < text.size; i++) seen |= (unsigned char)text.bytes[i];
        return seen < 0x80;
    }
    size_t last = text.size - sizeof word; /* the last word may overlap the one before */
    memcpy(&seen, text.bytes + last, sizeof seen);
    for (size_t i = 0; i < last; i += sizeof word) {
        memcpy(&word, text.bytes + i, sizeof word);
        seen |= word;
    }
    return (seen & 0x8080808080808080ULL) == 0;
}

/* The size of the well-formed UTF-8 character at `at`, or 0; `at` is before `end`. */
size_t td_utf8_decode(const char *at, const char *end, uint32_t *code_point);
/* Writes up to 4 bytes. Returns 0 for a surrogate or a value past U+10FFFF. */
size_t td_utf8_encode(char *out, uint32_t code_point);
bool td_is_utf8(td_string text);
/* Replaces each byte that is not UTF-8 with '?'. */
void td_utf8_repair(char *text);

td_string td_skip_byte_order_mark(td_string text);
/* "UTF-16" or "UTF-32" if the first bytes say so, else NULL. */
const char *td_wide_encoding(td_string text);

/* What the operators that read characters, or write strings of any size, share. */
#pragma once

#include "core/op/tiles.h"
#include "core/tensor/move.h"
#include "core/tensor/text_builder.h"

/* For the `details` of an operator that asks libunistring. */
#define TD_UNICODE_VERSION_NOTE                                                                                        \
    "The Unicode version is that of the system's libunistring: 14.0 on Debian 12, as in Python 3.11, and 16.0 on "     \
    "Debian 13."

enum { TD_TEXT_STRETCH = 64 << 10 }; /* bytes of one string between polls */

static inline bool td_is_ascii(char byte) {
    return (unsigned char)byte < 0x80;
}

/* Where the character after the one at `at` starts; from the end, one past it. */
static inline size_t td_after_character(td_string text, size_t at) {
    do at++;
    while (at < text.size && td_continues_character(text.bytes[at]));
    return at;
}

/* The first byte that is not ASCII, or `end`. It looks at eight at a time, the first being the lowest of a word. */
static inline const char *td_skip_ascii(const char *at, const char *end) {
    for (uint64_t word; end - at >= 8; at += 8) {
        memcpy(&word, at, sizeof word);
        word &= 0x8080808080808080ULL;
        if (word) return at + __builtin_ctzll(word) / 8;
    }
    while (at < end && td_is_ascii(*at)) at++;
    return at;
}

/* Takes up to `most` bytes from the front of `rest`. In UTF-8, it cuts between characters. */
static inline td_string td_take_text(td_string *rest, size_t most) {
    size_t size = rest->size < most ? rest->size : most;
    for (int back = 0; back < 3 && size < rest->size && td_continues_character(rest->bytes[size]); back++) size--;
    td_string taken = {rest->bytes, size};
    *rest = (td_string){rest->bytes + size, rest->size - size};
    return taken;
}

/* A quick check of strings that lie end to end in `all`. True only if each is UTF-8, of one or two bytes a character.
 */
bool td_are_alphabetic_utf8(const td_string *strings, size_t count, td_string all);

/* Counts the characters of element i of the first input, or refuses it if it is not UTF-8. The count is its size
 * exactly if it is ASCII. */
td_status td_count_characters(td_call *call, size_t i, size_t *count);

/* td_text_append for a piece of any size: it polls. */
TD_INLINE td_status td_put_text(td_call *call, td_text_builder *text, td_string piece) {
    TD_TRY(td_text_reserve(text, piece.size));
    if (piece.size > TD_TEXT_STRETCH)
        TD_TRY(td_move_bytes(text->at, piece.bytes, piece.size, call->arena, call->err));
    else if (piece.size == 1)
        *text->at = *piece.bytes;
    else if (piece.size > 0)
        td_copy_item(text->at, piece.bytes, piece.size);
    td_text_advance_to(text, text->at + piece.size);
    return td_call_progress(call, piece.size + sizeof piece);
}

static inline td_string td_text_arg(const td_call *call, size_t arg, const char *fallback) {
    return call->args[arg].given ? *(const td_string *)call->args[arg].tensor.data : td_str(fallback);
}

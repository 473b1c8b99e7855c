/* Text as pairs of words, to hash or compare short strings with no call and few branches. */
#pragma once

#include "core/base/inline.h"
#include "core/base/text.h"

enum { TD_PAIR_BYTES = 16 };

typedef struct {
    uint64_t first, second;
} td_word_pair;

TD_INLINE uint64_t td_four_bytes(const uint8_t *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* Has every byte of a text of at most TD_PAIR_BYTES, so two of one size are equal if their pairs are.
 *
 * Below 4 bytes, the first, middle and last are all. From 4 on, four loads cover it, which may overlap: one at each
 * end, and one `inward` of each, by 0, 4 or 8 bytes for sizes from 4, 8 and 16. */
TD_INLINE td_word_pair td_pair_of_short(const char *text, size_t size) {
    const uint8_t *bytes = (const uint8_t *)text;
    if (size == 0) return (td_word_pair){0};
    if (size < 4) return (td_word_pair){bytes[0] | (uint64_t)bytes[size / 2] << 8 | (uint64_t)bytes[size - 1] << 16};
    const uint8_t *last_four = bytes + size - 4;
    size_t inward = size / 8 * 4;
    return (td_word_pair){td_four_bytes(bytes) << 32 | td_four_bytes(last_four),
                          td_four_bytes(bytes + inward) << 32 | td_four_bytes(last_four - inward)};
}

/* Takes a whole pair off the front of a text that is longer than one. */
TD_INLINE td_word_pair td_take_pair(td_string *text) {
    td_word_pair pair;
    memcpy(&pair, text->bytes, sizeof pair);
    text->bytes += sizeof pair;
    text->size -= sizeof pair;
    return pair;
}

/* As td_string_equal, for strings that are mostly short and equal. */
TD_INLINE bool td_words_equal(td_string a, td_string b) {
    if (a.size != b.size) return false;
    if (a.size > TD_PAIR_BYTES) return memcmp(a.bytes, b.bytes, a.size) == 0;
    td_word_pair left = td_pair_of_short(a.bytes, a.size), right = td_pair_of_short(b.bytes, a.size);
    return ((left.first ^ right.first) | (left.second ^ right.second)) == 0;
}

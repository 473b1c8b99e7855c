/* The cells that pandas' read_csv takes for gaps. A set of them has a bit for each. */
#pragma once

#include "core/base/text.h"

#define TD_ALL_GAP_WORDS UINT32_MAX

/* The word's bit, or 0 for any other text. */
uint32_t td_gap_word_bit(td_string text);

static inline bool td_is_gap_word(uint32_t words, td_string text) {
    enum { LONGEST = sizeof "#N/A N/A" - 1 };
    if (!words || text.size > LONGEST) return false;
    int first = text.size ? (uint8_t)*text.bytes : '#';
    bool may_be = (first | 0x20) == 'n' || first == '#' || first == '-' || first == '1' || first == '<';
    return may_be && words & td_gap_word_bit(text);
}

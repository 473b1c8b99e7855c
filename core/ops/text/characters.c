#include "core/ops/text/characters.h"

#include <unistr.h>

enum { DECODE_NS = 3 };

static uint64_t word_at(const char *at) {
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return word;
}

static bool is_all_ascii(td_string text) {
    uint64_t seen = 0;
    if (text.size < sizeof seen) {
        for (size_t i = 0; i < text.size; i++) seen |= (unsigned char)text.bytes[i];
    } else {
        size_t last = text.size - sizeof seen; /* the last word may overlap the one before */
        for (size_t i = 0; i < last; i += sizeof seen) seen |= word_at(text.bytes + i);
        seen |= word_at(text.bytes + last);
    }
    return (seen & 0x8080808080808080ULL) == 0;
}

td_status td_count_characters(td_call *call, size_t i, size_t *count) {
    td_string rest = ((const td_string *)call->in[0]->data)[i];
    *count = rest.size;
    while (rest.size > 0) {
        td_string stretch = td_take_text(&rest, TD_TEXT_STRETCH);
        if (rest.size > 0) TD_TRY(td_call_poll(call));
        if (is_all_ascii(stretch)) continue;
        TD_TRY(td_call_charge(call, stretch.size, DECODE_NS));
        const char *end = stretch.bytes + stretch.size;
        for (const char *at = stretch.bytes; (at = td_skip_ascii(at, end)) < end;) {
            ucs4_t character;
            int size = u8_mbtoucr(&character, (const uint8_t *)at, (size_t)(end - at));
            if (size < 0) return td_fail_element(call, 0, i, "is not UTF-8");
            *count -= (size_t)size - 1;
            at += size;
        }
    }
    return TD_OK;
}

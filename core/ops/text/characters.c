#include "core/ops/text/characters.h"

#include <unistr.h>

enum { DECODE_NS = 3 };

td_status td_count_characters(td_call *call, size_t i, size_t *count) {
    td_string rest = ((const td_string *)call->in[0]->data)[i];
    *count = rest.size;
    while (rest.size > 0) {
        td_string stretch = td_take_text(&rest, TD_TEXT_STRETCH);
        if (rest.size > 0) TD_TRY(td_call_poll(call));
        if (td_is_all_ascii(stretch)) continue;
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

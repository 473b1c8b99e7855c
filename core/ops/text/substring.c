#include "core/ops/text/characters.h"

enum { START, END };
enum { WORD = sizeof(uint64_t) };

/* How many of eight bytes start a character: all but those of the form 10xxxxxx. */
static inline uint64_t characters_in_word(const char *at) {
    const uint64_t ones = 0x0101010101010101ULL;
    uint64_t word;
    memcpy(&word, at, sizeof word);
    return ((~word >> 7 | word >> 6) & ones) * ones >> 56;
}

/* Where the character that has `count` before it starts, or the end. */
static inline size_t place_from_start(td_string text, uint64_t count) {
    if (count == 0) return 0;
    if (count >= text.size) return text.size;
    size_t at = 1;
    for (; count > WORD && text.size - at >= WORD; at += WORD) count -= characters_in_word(text.bytes + at);
    for (; at < text.size; at++)
        if (!td_continues_character(text.bytes[at]) && --count == 0) break;
    return at;
}

/* Where the last `count` characters start, or 0. */
static inline size_t place_from_end(td_string text, uint64_t count) {
    if (count >= text.size) return 0;
    size_t at = text.size;
    for (; count > WORD && at >= WORD; at -= WORD) count -= characters_in_word(text.bytes + at - WORD);
    while (count > 0 && at > 0) count -= !td_continues_character(text.bytes[--at]);
    return at;
}

static inline size_t place_of(td_string text, int64_t index) {
    return index < 0 ? place_from_end(text, -(uint64_t)index) : place_from_start(text, (uint64_t)index);
}

static td_status substring_run(td_call *call) {
    const td_tensor *x = call->in[0];
    TD_TRY(td_call_alloc_like(call, x));
    int64_t start = call->args[START].integer, end = call->args[END].given ? call->args[END].integer : INT64_MAX;
    const td_string *strings = x->data;
    td_string *results = call->out->data;
    TD_FOR_TILES_OF(tile, x, call) {
        for (size_t i = tile.first; i < tile.end; i++) {
            size_t first = place_of(strings[i], start), stop = place_of(strings[i], end);
            results[i] = (td_string){strings[i].bytes + first, stop > first ? stop - first : 0};
        }
    }
    return TD_OK;
}

const td_op td_op_substring = {
    .name = "Substring",
    .summary = "Gives the characters of each string from `start` up to `end`.",
    .details = "A character is a Unicode code point. A negative position counts from the end, and one beyond the "
               "string stops at its edge. Text that is not UTF-8 is cut before bytes that could start a character. A "
               "ragged input keeps its lengths.",
    .reference = "Python's `s[start:end]`, and pandas' `str.slice`.",
    .example = "{\"args\":{\"start\":1,\"end\":-1},\"inputs\":{\"x\":[\"[draft]\",\"a\"]}}",
    .inputs = (const td_input_spec[]){{"x", "The strings.", TD_ONLY(TD_STRING), TD_IN_RAGGED}, {0}},
    .args = (const td_arg_spec[]){{"start", "The first character's position.", TD_ARG_INTEGER, .fallback = 0},
                                  {"end", "The position after the last; the string's end if omitted.", TD_ARG_INTEGER,
                                   TD_ARG_OPTIONAL},
                                  {0}},
    .outputs = (const td_output_spec[]){{"output", "Like `x`."}, {0}},
    .cost = 8,
    .rows = {TD_ROWS_APART},
    .run = substring_run,
};

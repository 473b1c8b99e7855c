#include "core/base/byte_mask.h"
#include "core/base/sizes.h"
#include "core/ops/text/characters.h"

#include <pthread.h>
#include <stdlib.h>
#include <unicase.h>
#include <unictype.h>
#include <unistr.h>

enum { MODE, ASCII };
enum { LOWER, UPPER };
enum { BLOCK = 16, WINDOW = 64 };
enum { PIECE = 1024, MOST_GROWTH = 3, MAP_NS = 15 }; /* of the bytes that go to libunistring */

TD_INLINE void flip_letters(char *restrict out, const char *restrict in, size_t size, char first_letter) {
    for (size_t i = 0; i < size; i++) out[i] = (char)(in[i] ^ ((uint8_t)(in[i] - first_letter) < 26 ? 0x20 : 0));
}

/* Whole blocks run in vector registers. The last may overlap the one before. */
static void map_ascii(char *out, td_string text, bool upper) {
    char first_letter = upper ? 'a' : 'A';
    if (text.size < BLOCK) {
        flip_letters(out, text.bytes, text.size, first_letter);
        return;
    }
    size_t last = text.size - BLOCK;
    for (size_t i = 0; i < last; i += BLOCK) flip_letters(out + i, text.bytes + i, BLOCK, first_letter);
    flip_letters(out + last, text.bytes + last, BLOCK, first_letter);
}

static td_status put_ascii(td_call *call, td_text_builder *text, td_string rest, bool upper) {
    TD_TRY(td_text_reserve(text, rest.size));
    for (;;) {
        td_string stretch = td_take_text(&rest, TD_TEXT_STRETCH);
        map_ascii(text->at, stretch, upper);
        td_text_advance_to(text, text->at + stretch.size);
        if (rest.size == 0) return TD_OK;
        TD_TRY(td_call_poll(call));
    }
}

static td_status put_mapped(td_call *call, td_text_builder *text, td_string piece, bool upper) {
    TD_TRY(td_call_charge(call, piece.size, MAP_NS));
    uint8_t room[PIECE * MOST_GROWTH];
    size_t size = sizeof room;
    uint8_t *mapped =
        (upper ? u8_toupper : u8_tolower)((const uint8_t *)piece.bytes, piece.size, NULL, NULL, room, &size);
    if (!mapped) return td_fail(call->err, TD_ERR_INTERNAL, NULL, "memory ran out");
    td_status status = td_text_append(text, (td_string){(const char *)mapped, size});
    if (mapped != room) free(mapped);
    return status;
}

/* Whether the nearest character that case does not ignore is a cased one: at the end of `side`, or at its start. */
static td_status find_cased(td_call *call, td_string side, bool from_end, bool *cased) {
    const uint8_t *begin = (const uint8_t *)side.bytes, *end = begin + side.size;
    *cased = false;
    while (begin < end) {
        ucs4_t character;
        if (from_end)
            end = u8_prev(&character, end, begin);
        else
            begin += u8_mbtouc(&character, begin, (size_t)(end - begin));
        if (!uc_is_property_case_ignorable(character)) {
            *cased = uc_is_property_cased(character);
            break;
        }
        TD_TRY(td_call_charge(call, 1, MAP_NS));
    }
    return TD_OK;
}

static bool is_capital_sigma(const char *at) {
    return at[0] == "Σ"[0] && at[1] == "Σ"[1];
}

/* The one mapping that depends on its neighbours, which may lie outside any piece. */
static td_status put_small_sigma(td_call *call, td_text_builder *text, td_string before, td_string after) {
    bool follows_letter, precedes_letter;
    TD_TRY(td_call_charge(call, 2, MAP_NS));
    TD_TRY(find_cased(call, before, true, &follows_letter));
    TD_TRY(find_cased(call, after, false, &precedes_letter));
    return td_text_append(text, td_str(follows_letter && !precedes_letter ? "ς" : "σ"));
}

static td_status put_unicode(td_call *call, td_text_builder *text, td_string string, bool upper) {
    TD_TRY(td_text_reserve(text, string.size));
    const char *end = string.bytes + string.size;
    for (const char *at = string.bytes; at < end;) {
        td_string rest = td_span(at, end);
        const char *start = at, *limit = at + td_take_text(&rest, PIECE).size;
        if (td_is_ascii(*at)) {
            while (at < limit && td_is_ascii(*at)) at++;
            TD_TRY(td_call_progress(call, (size_t)(at - start)));
            TD_TRY(put_ascii(call, text, td_span(start, at), upper));
        } else if (is_capital_sigma(at)) {
            at += strlen("Σ");
            TD_TRY(upper ? td_put_text(call, text, td_span(start, at))
                         : put_small_sigma(call, text, td_span(string.bytes, start), td_span(at, end)));
        } else {
            while (at < limit && !td_is_ascii(*at) && !is_capital_sigma(at)) at++;
            TD_TRY(put_mapped(call, text, td_span(start, at), upper));
        }
    }
    return TD_OK;
}

/* libunistring's answers for the characters of two bytes (Latin, Greek, Cyrillic and more), since a call costs as much
 * as a whole message does with these. Zeros where the answer has another size or depends on the neighbours. */
enum { FIRST_OF_TWO_BYTES = 0x80, FIRST_OF_THREE_BYTES = 0x800 };
static uint8_t two_byte_cases[2][FIRST_OF_THREE_BYTES][2];

static void ask_two_byte_cases(void) {
    for (int mode = LOWER; mode <= UPPER; mode++)
        for (ucs4_t character = FIRST_OF_TWO_BYTES; character < FIRST_OF_THREE_BYTES; character++) {
            uint8_t bytes[2], room[16];
            size_t size = sizeof room;
            u8_uctomb(bytes, character, sizeof bytes);
            uint8_t *mapped = (mode == UPPER ? u8_toupper : u8_tolower)(bytes, sizeof bytes, NULL, NULL, room, &size);
            if (mapped && size == 2 && !is_capital_sigma((const char *)bytes))
                memcpy(two_byte_cases[mode][character], mapped, 2);
        }
}

/* A bit for each of the WINDOW bytes at `from` that starts a character beyond ASCII. Blocks past the end of the text
 * overlap its last, so no branch depends on where it ends. */
static uint64_t find_first_bytes(td_string text, size_t from) {
    uint64_t found = 0;
    if (text.size < BLOCK) {
        for (size_t i = 0; i < text.size; i++) found |= (uint64_t)((uint8_t)text.bytes[i] >= 0xC0) << i;
        return found;
    }
    for (size_t i = 0; i < WINDOW; i += BLOCK) {
        size_t at = td_min_size(from + i, text.size - BLOCK);
        found |= td_byte_mask((td_bytes16)(td_load_bytes16(text.bytes + at) >= 0xC0)) >> (from + i - at) << i;
    }
    return found;
}

/* Maps the character that starts at byte `at`, and is not ASCII. False if its size may change. */
static bool map_character(char *out, td_string text, size_t at, bool upper) {
    const uint8_t *bytes = (const uint8_t *)text.bytes + at;
    if (bytes[0] >= 0xE0) {
        ucs4_t character;
        u8_mbtouc_unsafe(&character, bytes, text.size - at);
        return !uc_is_property_cased(character);
    }
    const uint8_t *mapped = two_byte_cases[upper ? UPPER : LOWER][(bytes[0] & 0x1F) << 6 | (bytes[1] & 0x3F)];
    memcpy(out + at, mapped, 2);
    return mapped[0] != 0;
}

/* Maps UTF-8 text whose characters all keep their size. False, with `out` partly written, for any other. */
static bool map_in_place(char *out, td_string text, bool upper) {
    map_ascii(out, text, upper);
    for (size_t from = 0; from < text.size; from += WINDOW)
        for (uint64_t firsts = find_first_bytes(text, from); firsts; firsts &= firsts - 1)
            if (!map_character(out, text, from + (size_t)__builtin_ctzll(firsts), upper)) return false;
    return true;
}

static td_status put_any(td_call *call, td_text_builder *text, td_string string, bool upper) {
    if (string.size > TD_TEXT_STRETCH) return put_unicode(call, text, string, upper);
    static pthread_once_t asked = PTHREAD_ONCE_INIT;
    pthread_once(&asked, ask_two_byte_cases);
    TD_TRY(td_text_reserve(text, string.size));
    if (!map_in_place(text->at, string, upper)) return put_unicode(call, text, string, upper);
    td_text_advance_to(text, text->at + string.size);
    return TD_OK;
}

static td_status string_case_run(td_call *call) {
    const td_tensor *x = call->in[0];
    TD_TRY(td_call_alloc_like(call, x));
    const td_string *strings = x->data;
    td_string *results = call->out->data;
    bool upper = call->args[MODE].integer == UPPER, ascii_only = call->args[ASCII].integer != 0;
    td_text_builder text = td_text_builder_make(call->arena, call->err);
    TD_FOR_TILES_OF(tile, x, call) {
        for (size_t i = tile.first; i < tile.end; i++) {
            size_t characters = strings[i].size;
            if (!ascii_only) TD_TRY(td_count_characters(call, i, &characters));
            TD_TRY(characters == strings[i].size ? put_ascii(call, &text, strings[i], upper)
                                                 : put_any(call, &text, strings[i], upper));
            results[i] = td_text_finish(&text);
        }
    }
    return TD_OK;
}

const td_op td_op_string_case = {
    .name = "StringCase",
    .summary = "Turns each string to lower or upper case.",
    .details = "Unicode's special cases apply, but no language's own: a final `Σ` becomes `ς`, `İ` becomes `i` and a "
               "dot, and `ß` becomes `SS`. Unless `ascii` is set, text that is not UTF-8 is an error. A ragged input "
               "keeps its lengths. " TD_UNICODE_VERSION_NOTE,
    .reference = "Python's `str.lower` and `str.upper`, on the characters that both know. With `ascii`, "
                 "`tf.strings.lower` and `tf.strings.upper`.",
    .example = "{\"args\":{\"mode\":\"lower\"},\"inputs\":{\"x\":[\"Free CAFÉ\",\"ΟΔΟΣ\"]}}",
    .inputs = (const td_input_spec[]){{"x", "The strings.", TD_ONLY(TD_STRING), TD_IN_RAGGED}, {0}},
    .args = (const td_arg_spec[]){{"mode", "The case to give.", TD_ARG_CHOICE, .fallback = LOWER,
                                   .choices = (const char *const[]){"lower", "upper", NULL}},
                                  {"ascii", "Change only the letters A to Z.", TD_ARG_FLAG},
                                  {0}},
    .outputs = (const td_output_spec[]){{"output", "Like `x`."}, {0}},
    .cost = 10,
    .rows = {TD_ROWS_APART},
    .run = string_case_run,
};

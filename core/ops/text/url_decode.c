#include "core/ops/text/characters.h"
#include "core/ops/text/digits.h"

enum { PLUS };
enum { ESCAPE_SIZE = 3, LONGEST_CHARACTER = 4, REPLACEMENT_CHARACTER = 0xFFFD };

/* The byte that the escape at `at` stands for, or a negative number if there is none. */
static inline int escaped_byte(const char *at, const char *end) {
    if (end - at < ESCAPE_SIZE || *at != '%') return -1;
    unsigned high = td_digit_value(at[1]), low = td_digit_value(at[2]);
    return (high | low) < 16 ? (int)(high * 16 + low) : -1;
}

/* Of bytes that are no character, how many one U+FFFD stands for: as many as could still begin one, and at least 1. */
static size_t broken_size(const char *bytes, size_t count) {
    for (size_t size = count < LONGEST_CHARACTER ? count : LONGEST_CHARACTER - 1; size > 1; size--) {
        char completed[] = "\x80\x80\x80\x80";
        uint32_t character;
        memcpy(completed, bytes, size);
        if (td_utf8_decode(completed, completed + LONGEST_CHARACTER, &character)) return size;
    }
    return 1;
}

/* Decodes the character that starts with the escape at `at`, of a byte beyond ASCII. Returns the end of its escapes. */
static const char *decode_character(const char *at, const char *end, char **out) {
    char bytes[LONGEST_CHARACTER];
    size_t count = 0;
    for (int byte; count < LONGEST_CHARACTER && (byte = escaped_byte(at + count * ESCAPE_SIZE, end)) >= 0x80;)
        bytes[count++] = (char)byte;
    uint32_t character;
    size_t size = td_utf8_decode(bytes, bytes + count, &character);
    *out += td_utf8_encode(*out, size ? character : REPLACEMENT_CHARACTER);
    return at + ESCAPE_SIZE * (size ? size : broken_size(bytes, count));
}

/* Decodes all that starts before `stop`, and returns its end. It never writes more bytes than it reads. */
static const char *decode(const char *at, const char *stop, const char *end, char plus_becomes, td_text_builder *text) {
    char *out = text->at;
    while (at < stop) {
        int byte = *at == '%' ? escaped_byte(at, end) : -1;
        if (byte < 0) {
            *out++ = (char)(*at == '+' ? plus_becomes : *at);
            at++;
        } else if (byte < 0x80) {
            *out++ = (char)byte;
            at += ESCAPE_SIZE;
        } else {
            at = decode_character(at, end, &out);
        }
    }
    td_text_advance_to(text, out);
    return at;
}

/* Leaves `string` alone if there is nothing to decode. */
static td_status decode_string(td_call *call, td_text_builder *text, td_string *string) {
    bool plus = call->args[PLUS].integer;
    const char *at = string->bytes, *end = at + string->size;
    if (!memchr(at, '%', string->size) && !(plus && memchr(at, '+', string->size))) return TD_OK;
    TD_TRY(td_text_reserve(text, string->size));
    while (at < end) {
        at = decode(at, end - at > TD_TEXT_STRETCH ? at + TD_TEXT_STRETCH : end, end, plus ? ' ' : '+', text);
        if (at < end) TD_TRY(td_call_poll(call));
    }
    *string = td_text_finish(text);
    return TD_OK;
}

static td_status url_decode_run(td_call *call) {
    const td_tensor *x = call->in[0];
    TD_TRY(td_call_alloc_like(call, x));
    const td_string *strings = x->data;
    td_string *results = call->out->data;
    td_text_builder text = td_text_builder_make(call->arena, call->err);
    TD_FOR_TILES_OF(tile, x, call) {
        for (size_t i = tile.first; i < tile.end; i++) {
            results[i] = strings[i];
            TD_TRY(decode_string(call, &text, &results[i]));
        }
    }
    return TD_OK;
}

const td_op td_op_url_decode = {
    .name = "UrlDecode",
    .summary = "Replaces each escape such as `%20` with what it stands for.",
    .details = "Escapes are read as UTF-8, and those that are not give U+FFFD. A `%` without two hexadecimal digits "
               "stays, as does all other text. A ragged input keeps its lengths.",
    .reference = "Python's `urllib.parse.unquote`, or with `plus`, `unquote_plus`.",
    .example = "{\"args\":{\"plus\":true},\"inputs\":{\"x\":[\"red+shoes%2C%20size+9\",\"100%\"]}}",
    .inputs = (const td_input_spec[]){{"x", "The strings.", TD_ONLY(TD_STRING), TD_IN_RAGGED}, {0}},
    .args = (const td_arg_spec[]){{"plus", "Read `+` as a space, as in a query or a form.", TD_ARG_FLAG, .fallback = 0},
                                  {0}},
    .outputs = (const td_output_spec[]){{"output", "Like `x`."}, {0}},
    .cost = 10,
    .text_cost = 3,
    .rows = {TD_ROWS_APART},
    .run = url_decode_run,
};

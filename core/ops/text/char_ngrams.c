#include "core/op/sizes.h"
#include "core/ops/text/characters.h"
#include "core/ops/text/ngram_range.h"
#include "core/tensor/ragged_builder.h"

#include <unistr.h>

enum { WITHIN_WORDS = TD_MAX_N + 1 };
enum { PADDING = 2 }; /* the most that spacing adds to a string */

/* Text that no n-gram reaches out of: a whole string, or a word with a space on each side. */
typedef struct {
    td_string text;
    size_t length, shortest; /* in characters: of the text, and of its n-grams */
} window;

static td_status char_ngrams_infer(td_call *call) {
    *call->out = td_type(TD_STRING, 1, true);
    call->out->batch = td_type_of(call->in[0]).shape[0];
    return td_check_ngram_range(call);
}

/* Python's str.isspace, which is wider than Unicode's White_Space. */
static bool is_white_space(ucs4_t c) {
    if (c < 0x80) return (c >= '\t' && c <= '\r') || (c >= 0x1C && c <= ' ');
    return c == 0x85 || c == 0xA0 || c == 0x1680 || (c >= 0x2000 && c <= 0x200A) || c == 0x2028 || c == 0x2029 ||
           c == 0x202F || c == 0x205F || c == 0x3000;
}

/* Copies UTF-8 to `to`, with one space for each run of two or more white characters. Within words, one white character
 * becomes a space too, and so do both ends: neighbouring words then share the space between them. */
static td_status respace(td_call *call, td_string text, char *to, td_string *spaced) {
    bool within_words = call->args[WITHIN_WORDS].integer;
    char *at = to, *run = within_words ? to : NULL; /* where the current run of white space was written */
    if (within_words) *at++ = ' ';
    for (size_t i = 0, size; i < text.size; i += size) {
        ucs4_t character = (uint8_t)text.bytes[i];
        size = character < 0x80 ? 1 : (size_t)u8_mbtouc(&character, (const uint8_t *)text.bytes + i, text.size - i);
        bool is_white = is_white_space(character), is_replaced = is_white && (run || within_words);
        if (!is_white)
            run = NULL;
        else if (!run)
            run = at;
        if (is_replaced) {
            *run = ' ';
            at = run + 1;
        } else {
            for (size_t byte = 0; byte < size; byte++) *at++ = text.bytes[i + byte];
        }
        TD_TRY(td_call_progress(call, size));
    }
    if (within_words && !run) *at++ = ' ';
    *spaced = td_span(to, at);
    return TD_OK;
}

static bool has_window(const td_call *call, td_string rest) {
    return rest.size > (call->args[WITHIN_WORDS].integer ? 1 : 0);
}

static td_status take_window(td_call *call, td_string *rest, window *taken) {
    bool within_words = call->args[WITHIN_WORDS].integer, is_closed = false;
    size_t size = 1, length = 1, min_n = (size_t)call->args[TD_MIN_N].integer;
    for (; size < rest->size && !is_closed; size++) {
        length += !td_continues_character(rest->bytes[size]);
        is_closed = within_words && rest->bytes[size] == ' ';
        TD_TRY(td_call_progress(call, 1));
    }
    size_t shortest = within_words && length < min_n ? length : min_n;
    *taken = (window){{rest->bytes, size}, length, shortest};
    size_t shared = is_closed ? 1 : 0; /* the space that closes a word opens the next */
    *rest = td_span(rest->bytes + size - shared, rest->bytes + rest->size);
    return TD_OK;
}

static td_status declare_row(td_call *call, td_string rest, td_ragged_builder *builder) {
    uint64_t count = 0;
    for (window next; has_window(call, rest);) {
        TD_TRY(take_window(call, &rest, &next));
        count = td_size_add(count, td_count_ngrams((int64_t)next.length, (int64_t)next.shortest, td_max_n(call)));
    }
    td_ragged_declare_row(builder, count);
    return TD_OK;
}

/* Every n-gram is a view of the window. */
static td_status write_window(td_call *call, window from, td_string **ngrams) {
    size_t first_end = 0, longest = (size_t)td_max_n(call);
    for (size_t n = 1; n <= from.length && n <= longest; n++) {
        first_end = td_after_character(from.text, first_end);
        size_t start = 0, end = first_end, count = n < from.shortest ? 0 : from.length - n + 1;
        TD_TRY(td_call_progress(call, 1 + count * sizeof **ngrams));
        TD_FOR_TILES(tile, count, call) {
            for (size_t i = tile.first; i < tile.end; i++) {
                *(*ngrams)++ = (td_string){from.text.bytes + start, end - start};
                start = td_after_character(from.text, start);
                end = td_after_character(from.text, end);
            }
        }
    }
    return TD_OK;
}

static td_status write_row(td_call *call, td_string rest, td_string *ngrams) {
    for (window next; has_window(call, rest);) {
        TD_TRY(take_window(call, &rest, &next));
        TD_TRY(write_window(call, next, &ngrams));
    }
    return TD_OK;
}

static td_status respace_rows(td_call *call, size_t batch, td_string *spaced) {
    const td_string *texts = call->in[0]->data;
    size_t bytes = 0, characters;
    TD_FOR_TILES(tile, batch, call) {
        for (size_t row = tile.first; row < tile.end; row++) bytes = td_size_add(bytes, texts[row].size + PADDING);
    }
    char *room = td_arena_alloc(call->arena, bytes, 1, call->err);
    if (!room) return td_failure(call->err);
    TD_FOR_TILES(tile, batch, call) {
        for (size_t row = tile.first; row < tile.end; row++) {
            TD_TRY(td_count_characters(call, row, &characters));
            TD_TRY(respace(call, texts[row], room, &spaced[row]));
            room += spaced[row].size;
        }
    }
    return TD_OK;
}

static td_status char_ngrams_run(td_call *call) {
    size_t batch = td_tensor_count(call->in[0]);
    TD_NEW(td_string, spaced, batch, call->arena, call->err);
    TD_TRY(respace_rows(call, batch, spaced));

    td_ragged_builder builder;
    TD_TRY(td_ragged_start(&builder, TD_STRING, (int64_t)batch, call->arena, call->err));
    TD_FOR_TILES(tile, batch, call) {
        for (size_t row = tile.first; row < tile.end; row++) TD_TRY(declare_row(call, spaced[row], &builder));
    }
    TD_TRY(td_ragged_allocate(&builder, call->out));
    TD_TRY(td_call_charge_elements(call, td_tensor_count(call->out)));
    TD_FOR_TILES(tile, batch, call) {
        for (size_t row = tile.first; row < tile.end; row++)
            TD_TRY(write_row(call, spaced[row], td_ragged_row(call->out, (int64_t)row)));
    }
    return TD_OK;
}

const td_op td_op_char_ngrams = {
    .name = "CharNGrams",
    .summary = "Gives each run of neighbouring characters in a string.",
    .details = "Two or more white characters in a row, by Python's `str.isspace`, first become one space. The shortest "
               "n-grams come first, in order. With `within_words` that holds for each word in turn, with a space on "
               "each side of it, and a word that is still shorter than `min_n` is given whole. A character is a code "
               "point. Text that is not UTF-8 is an error, as is a ragged input.",
    .reference =
        "The `char` analyzer of scikit-learn's `CountVectorizer`, in its order; with `within_words`, `char_wb`.",
    .example = "{\"args\":{\"min_n\":3,\"within_words\":true},\"inputs\":{\"x\":[\"to be\",\"a\"]}}",
    .inputs =
        (const td_input_spec[]){
            {"x", "Strings, `[B]`.", TD_ONLY(TD_STRING), .ranks = TD_RANK(1), .form = "a flat list of strings"}, {0}},
    .args =
        (const td_arg_spec[]){
            {"min_n", "The fewest characters in an n-gram.", TD_ARG_INTEGER, .fallback = 1, .min = 1, .max = INT32_MAX},
            {"max_n", "The most; `min_n`, if absent.", TD_ARG_INTEGER, TD_ARG_OPTIONAL, .min = 1, .max = INT32_MAX},
            {"within_words", "Keep each n-gram within one word.", TD_ARG_FLAG},
            {0}},
    .outputs = (const td_output_spec[]){{"output", "Ragged strings."}, {0}},
    .cost = 10,
    .text_cost = 8,
    .rows = {TD_ROWS_APART},
    .infer = char_ngrams_infer,
    .run = char_ngrams_run,
};

#include "core/op/sizes.h"
#include "core/tensor/ragged_builder.h"

#include <endian.h>

enum { X };
enum { DELIMITER };
enum { STRETCH = 256 << 10 }; /* bytes of one string between polls */
enum { SHORT_LINE = 256 };
enum { SEARCH_NS = 15 };

/* Words lie between runs of white space, fields between single bytes, and parts between longer delimiters. For each,
 * one function counts the pieces, and another writes them and returns where they end. */

static uint8_t one_if_space(char c) {
    return td_is_space(c) ? 1 : 0;
}

/* A word starts at each byte that is not a space, if it is the first or follows one. With no branch, the loop runs in
 * vector registers. */
static size_t count_words(td_string text) {
    if (text.size == 0) return 0;
    size_t count = td_is_space(text.bytes[0]) ? 0 : 1;
    for (size_t i = 1; i < text.size; i++)
        count += one_if_space(text.bytes[i - 1]) > one_if_space(text.bytes[i]) ? 1 : 0;
    return count;
}

static td_string *write_words(td_string text, td_string *pieces) {
    const char *at = text.bytes, *end = at + text.size;
    for (;;) {
        while (at < end && td_is_space(*at)) at++;
        if (at == end) return pieces;
        const char *start = at;
        while (at < end && !td_is_space(*at)) at++;
        *pieces++ = td_span(start, at);
    }
}

TD_INLINE size_t count_fields(td_string text, char delimiter) {
    size_t count = 1;
    for (size_t i = 0; i < text.size; i++)
        if (text.bytes[i] == delimiter) count++;
    return count;
}

/* The top bit of each of the 8 bytes at `at` that equals `byte`, the first one lowest. The exclusive or makes just
 * those bytes zero. Adding 0x7F to a byte's low seven bits sets its top bit unless they are all zero, and never carries
 * into the next byte; so a byte is zero if neither that sum nor the byte itself has its top bit set. */
static uint64_t matches_in_word(const char *at, char byte) {
    const uint64_t low_bits = 0x7F7F7F7F7F7F7F7FULL, top_bits = ~low_bits;
    uint64_t word;
    memcpy(&word, at, sizeof word);
    uint64_t differences = le64toh(word) ^ (0x0101010101010101ULL * (unsigned char)byte);
    uint64_t nonzero = ((differences & low_bits) + low_bits) | differences;
    return ~nonzero & top_bits;
}

/* Fields are mostly too short to repay a call of memchr each. All before `start` is written, and there is no delimiter
 * between `start` and `at`. */
TD_INLINE td_string *write_fields(td_string text, char delimiter, td_string *pieces) {
    const char *at = text.bytes, *start = at, *end = at + text.size;
    for (; end - at >= 8; at += 8) {
        uint64_t matches = matches_in_word(at, delimiter);
        while (matches != 0) {
            const char *found = at + __builtin_ctzll(matches) / 8;
            *pieces++ = td_span(start, found);
            start = found + 1;
            matches &= matches - 1; /* clears the lowest */
        }
    }
    for (; at < end; at++)
        if (*at == delimiter) {
            *pieces++ = td_span(start, at);
            start = at + 1;
        }
    *pieces++ = td_span(start, end);
    return pieces;
}

/* memmem is linear, and is called only on text at least as long as the delimiter that it must prepare. */
static const char *find_delimiter(const char *at, const char *end, td_string delimiter) {
    size_t left = (size_t)(end - at);
    return left < delimiter.size ? NULL : memmem(at, left, delimiter.bytes, delimiter.size);
}

static td_status count_parts(td_call *call, td_string text, td_string delimiter, size_t *count) {
    const char *at = text.bytes, *end = at + text.size;
    *count = 1;
    for (const char *found; (found = find_delimiter(at, end, delimiter)); at = found + delimiter.size) {
        TD_TRY(td_call_progress(call, SEARCH_NS + (size_t)(found - at)));
        (*count)++;
    }
    return TD_OK;
}

static td_status write_parts(td_call *call, td_string text, td_string delimiter, td_string *pieces) {
    const char *at = text.bytes, *end = at + text.size;
    for (const char *found; (found = find_delimiter(at, end, delimiter)); at = found + delimiter.size) {
        TD_TRY(td_call_progress(call, SEARCH_NS + (size_t)(found - at)));
        *pieces++ = td_span(at, found);
    }
    *pieces = td_span(at, end);
    return TD_OK;
}

/* Cuts long text at the first separator past STRETCH bytes, and leaves what follows it in `text`. The words or fields
 * of the stretch and then of the rest are those of the whole. False if there is nowhere to cut. */
static bool cut_stretch(td_string *text, td_string delimiter, td_string *stretch) {
    for (size_t i = STRETCH; i < text->size; i++) {
        bool separates = delimiter.size == 0 ? td_is_space(text->bytes[i]) : text->bytes[i] == delimiter.bytes[0];
        if (!separates) continue;
        *stretch = (td_string){text->bytes, i};
        *text = td_span(text->bytes + i + 1, text->bytes + text->size);
        return true;
    }
    return false;
}

TD_INLINE size_t count_stretch(td_string text, td_string delimiter) {
    if (delimiter.size == 0) return count_words(text);
    return count_fields(text, delimiter.bytes[0]);
}

TD_INLINE td_string *write_stretch(td_string text, td_string delimiter, td_string *pieces) {
    if (delimiter.size == 0) return write_words(text, pieces);
    return write_fields(text, delimiter.bytes[0], pieces);
}

static td_status count_pieces(td_call *call, td_string text, td_string delimiter, size_t *count) {
    TD_TRY(td_call_progress(call, text.size));
    if (delimiter.size > 1) return count_parts(call, text, delimiter, count);
    *count = 0;
    for (td_string stretch; cut_stretch(&text, delimiter, &stretch);) {
        *count += count_stretch(stretch, delimiter);
        TD_TRY(td_call_poll(call));
    }
    *count += count_stretch(text, delimiter);
    return TD_OK;
}

static td_status write_pieces(td_call *call, td_string text, td_string delimiter, td_string *pieces) {
    TD_TRY(td_call_progress(call, text.size));
    if (delimiter.size > 1) return write_parts(call, text, delimiter, pieces);
    for (td_string stretch; cut_stretch(&text, delimiter, &stretch);) {
        pieces = write_stretch(stretch, delimiter, pieces);
        TD_TRY(td_call_poll(call));
    }
    write_stretch(text, delimiter, pieces);
    return TD_OK;
}

static td_status tokenize_infer(td_call *call) {
    *call->out = td_type(TD_STRING, 1, true);
    call->out->batch = td_type_of(call->in[0]).shape[0];
    return TD_OK;
}

/* Such a line is one stretch, and a tile of them needs no poll inside it. */
TD_INLINE bool is_quick(td_string line, td_string delimiter) {
    return delimiter.size <= 1 && line.size < SHORT_LINE;
}

TD_INLINE td_status split_lines(td_call *call, td_string delimiter) {
    const td_string *lines = call->in[X]->data;
    size_t batch = td_tensor_count(call->in[X]);
    td_ragged_builder rows;
    TD_TRY(td_ragged_start(&rows, TD_STRING, (int64_t)batch, call->arena, call->err));
    TD_FOR_TILES(tile, batch, call) {
        for (size_t row = tile.first; row < tile.end; row++) {
            size_t count;
            if (is_quick(lines[row], delimiter))
                count = count_stretch(lines[row], delimiter);
            else
                TD_TRY(count_pieces(call, lines[row], delimiter, &count));
            td_ragged_declare_row(&rows, count);
        }
    }
    TD_TRY(td_ragged_allocate(&rows, call->out));
    td_string *pieces = call->out->data;
    const int64_t *offsets = call->out->offsets;
    TD_FOR_TILES(tile, batch, call) {
        for (size_t row = tile.first; row < tile.end; row++) {
            if (is_quick(lines[row], delimiter))
                write_stretch(lines[row], delimiter, pieces + offsets[row]);
            else
                TD_TRY(write_pieces(call, lines[row], delimiter, pieces + offsets[row]));
        }
    }
    return TD_OK;
}

/* Where the delimiter's size is a constant, the loops have no choice left to make for each line. */
static td_status tokenize_run(td_call *call) {
    const td_arg *arg = &call->args[DELIMITER];
    td_string delimiter = arg->given ? *(const td_string *)arg->tensor.data : td_str("");
    switch (delimiter.size) {
    case 0: return split_lines(call, td_str(""));
    case 1: return split_lines(call, (td_string){delimiter.bytes, 1});
    default: return split_lines(call, delimiter);
    }
}

const td_op td_op_tokenize = {
    .name = "Tokenize",
    .summary = "Splits each string into a sequence of pieces.",
    .details =
        "With no delimiter it splits at runs of space, `\\t`, `\\n`, `\\v`, `\\f` and `\\r`, and `\"\"` gives no "
        "pieces. A delimiter is matched whole, empty pieces are kept, and `\"\"` gives one piece. A ragged input "
        "is an error.",
    .reference = "`tf.strings.split` and Python's `bytes.split`. Not ONNX `StringSplit`, which pads.",
    .example = "{\"args\":{\"delimiter\":\"|\"},\"inputs\":{\"x\":[\"a|b||c\",\"d\"]}}",
    .inputs =
        (const td_input_spec[]){
            {"x", "Strings, `[B]`.", TD_ONLY(TD_STRING), .ranks = TD_RANK(1), .form = "a flat list of strings"}, {0}},
    .args = (const td_arg_spec[]){{"delimiter", "What separates the pieces; if absent or empty, white space.",
                                   TD_ARG_TEXT, TD_ARG_OPTIONAL},
                                  {0}},
    .outputs = (const td_output_spec[]){{"output", "Ragged strings."}, {0}},
    .cost = 10,
    .text_cost = 1,
    .infer = tokenize_infer,
    .run = tokenize_run,
};

#include "core/op/op.h"
#include "core/tensor/ragged_builder.h"

#include <endian.h>

enum { X };
enum { DELIMITER };

/* Each way to split has a function that counts the pieces and one that writes them. */

/* A word starts at each byte that is not a space, if it is the first or follows one. */
static size_t count_words(td_string text) {
    if (text.size == 0) return 0;
    size_t count = td_is_space(text.bytes[0]) ? 0 : 1;
    for (size_t i = 1; i < text.size; i++) {
        bool after_space = td_is_space(text.bytes[i - 1]), in_word = !td_is_space(text.bytes[i]);
        if (after_space && in_word) count++;
    }
    return count;
}

static void write_words(td_string text, td_string *pieces) {
    const char *at = text.bytes, *end = at + text.size;
    for (;;) {
        while (at < end && td_is_space(*at)) at++;
        if (at == end) return;
        const char *start = at;
        while (at < end && !td_is_space(*at)) at++;
        *pieces++ = td_span(start, at);
    }
}

static size_t count_fields(td_string text, char delimiter) {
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
static void write_fields(td_string text, char delimiter, td_string *pieces) {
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
    *pieces = td_span(start, end);
}

/* memmem is linear, and is called only on text at least as long as the delimiter that it must prepare. */
static const char *find_delimiter(const char *at, const char *end, td_string delimiter) {
    size_t left = (size_t)(end - at);
    return left < delimiter.size ? NULL : memmem(at, left, delimiter.bytes, delimiter.size);
}

static size_t count_parts(td_string text, td_string delimiter) {
    const char *at = text.bytes, *end = at + text.size;
    size_t count = 1;
    for (const char *found; (found = find_delimiter(at, end, delimiter)); at = found + delimiter.size) count++;
    return count;
}

static void write_parts(td_string text, td_string delimiter, td_string *pieces) {
    const char *at = text.bytes, *end = at + text.size;
    for (const char *found; (found = find_delimiter(at, end, delimiter)); at = found + delimiter.size)
        *pieces++ = td_span(at, found);
    *pieces = td_span(at, end);
}

static size_t count_pieces(td_string text, td_string delimiter) {
    switch (delimiter.size) {
    case 0: return count_words(text);
    case 1: return count_fields(text, delimiter.bytes[0]);
    default: return count_parts(text, delimiter);
    }
}

static void write_pieces(td_string text, td_string delimiter, td_string *pieces) {
    switch (delimiter.size) {
    case 0: write_words(text, pieces); break;
    case 1: write_fields(text, delimiter.bytes[0], pieces); break;
    default: write_parts(text, delimiter, pieces);
    }
}

static td_status check_rank(td_call *call) {
    int rank = call->in[X]->rank;
    if (rank == 1 || rank == TD_UNKNOWN_RANK) return TD_OK;
    return td_fail_input(call, X, TD_ERR_SHAPE, "x must be a flat list of strings, but has rank %d", rank);
}

static td_status tokenize_infer(td_call *call) {
    *call->out = (td_tensor){.dtype = TD_STRING, .rank = 1, .ragged = true};
    return check_rank(call);
}

static td_status tokenize_run(td_call *call) {
    TD_TRY(check_rank(call));
    const td_string *lines = call->in[X]->data;
    int64_t batch = call->in[X]->shape[0];
    const td_arg *given = &call->args[DELIMITER];
    td_string delimiter = given->given ? *(const td_string *)given->tensor.data : td_str("");

    td_ragged_builder rows;
    TD_TRY(td_ragged_start(&rows, TD_STRING, batch, call->arena, call->err));
    for (int64_t row = 0; row < batch; row++) td_ragged_declare_row(&rows, count_pieces(lines[row], delimiter));
    TD_TRY(td_ragged_allocate(&rows, call->out));
    for (int64_t row = 0; row < batch; row++) write_pieces(lines[row], delimiter, td_ragged_row(call->out, row));
    return TD_OK;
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
    .inputs = (const td_input_spec[]){{"x", "Strings, `[B]`.", TD_ONLY(TD_STRING)}, {0}},
    .args = (const td_arg_spec[]){{"delimiter", "What separates the pieces; if absent or empty, white space.",
                                   TD_ARG_TEXT, TD_ARG_OPTIONAL},
                                  {0}},
    .outputs = (const td_output_spec[]){{"output", "Ragged strings."}, {0}},
    .infer = tokenize_infer,
    .run = tokenize_run,
};

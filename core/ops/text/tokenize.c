#include "core/op/op.h"

#include <endian.h>

enum { X };
enum { DELIMITER };

/* The splitters return the number of pieces, and write them unless `pieces` is NULL. */

static size_t split_at_spaces(td_string text, td_string *pieces) {
    if (!pieces) {
        size_t count = text.size && !td_is_space(text.bytes[0]);
        for (size_t i = 1; i < text.size; i++) count += td_is_space(text.bytes[i - 1]) > td_is_space(text.bytes[i]);
        return count;
    }
    const char *at = text.bytes, *end = at + text.size;
    for (size_t count = 0;; count++) {
        while (at < end && td_is_space(*at)) at++;
        if (at == end) return count;
        const char *start = at;
        while (at < end && !td_is_space(*at)) at++;
        pieces[count] = td_span(start, at);
    }
}

/* The top bit of each of the 8 bytes at `at` that equals `byte`, the first one lowest. */
static uint64_t matches_in_word(const char *at, char byte) {
    const uint64_t low_bits = 0x7F7F7F7F7F7F7F7FULL;
    uint64_t word;
    memcpy(&word, at, sizeof word);
    word = le64toh(word) ^ (0x0101010101010101ULL * (unsigned char)byte);
    return ~(((word & low_bits) + low_bits) | word | low_bits);
}

/* Fields are mostly too short to repay a call of memchr each. */
static size_t split_at_byte(td_string text, char delimiter, td_string *pieces) {
    const char *at = text.bytes, *start = at, *end = at + text.size;
    size_t count = 0;
    if (!pieces) {
        for (; at < end; at++) count += *at == delimiter;
        return count + 1;
    }
    for (; end - at >= 8; at += 8)
        for (uint64_t matches = matches_in_word(at, delimiter); matches; matches &= matches - 1) {
            const char *found = at + __builtin_ctzll(matches) / 8;
            pieces[count++] = td_span(start, found);
            start = found + 1;
        }
    for (; at < end; at++)
        if (*at == delimiter) {
            pieces[count++] = td_span(start, at);
            start = at + 1;
        }
    pieces[count] = td_span(start, end);
    return count + 1;
}

/* memmem is linear, and is called only on text at least as long as the delimiter that it must prepare. */
static size_t split_at_text(td_string text, td_string delimiter, td_string *pieces) {
    const char *at = text.bytes, *end = at + text.size;
    for (size_t count = 0;; count++) {
        size_t left = (size_t)(end - at);
        const char *found = left < delimiter.size ? NULL : memmem(at, left, delimiter.bytes, delimiter.size);
        if (pieces) pieces[count] = td_span(at, found ? found : end);
        if (!found) return count + 1;
        at = found + delimiter.size;
    }
}

static size_t split(td_string text, td_string delimiter, td_string *pieces) {
    if (delimiter.size == 0) return split_at_spaces(text, pieces);
    return delimiter.size == 1 ? split_at_byte(text, delimiter.bytes[0], pieces)
                               : split_at_text(text, delimiter, pieces);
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
    td_string delimiter =
        call->args[DELIMITER].given ? *(const td_string *)call->args[DELIMITER].tensor.data : td_str("");
    TD_NEW(int64_t, offsets, (size_t)batch + 1, call->arena, call->err);
    for (int64_t row = 0; row < batch; row++)
        offsets[row + 1] = offsets[row] + (int64_t)split(lines[row], delimiter, NULL);

    *call->out = (td_tensor){
        .dtype = TD_STRING, .rank = 1, .shape = {offsets[batch]}, .ragged = true, .batch = batch, .offsets = offsets};
    TD_TRY(td_call_alloc(call, call->out));
    td_string *pieces = call->out->data;
    for (int64_t row = 0; row < batch; row++) split(lines[row], delimiter, pieces + offsets[row]);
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

#include "core/base/byte_mask.h"
#include "core/op/sizes.h"
#include "core/tensor/ragged_builder.h"

enum { X };
enum { DELIMITER };
enum { STRETCH = 256 << 10 }; /* bytes of one string between polls */
enum { BLOCK = 64 };          /* bytes whose separators are found at once, as the bits of a word */
enum { SHORT_LINE = 256 };
enum { SEARCH_NS = 15 };

/* A bit for each byte that is the one-byte delimiter, or white space if the delimiter is empty. */
TD_INLINE uint64_t separators_among(td_bytes16 bytes, td_string delimiter) {
    if (delimiter.size == 0) return td_byte_mask((td_bytes16)((bytes == ' ') | (bytes - '\t' <= '\r' - '\t')));
    return td_byte_mask((td_bytes16)(bytes == (uint8_t)delimiter.bytes[0]));
}

/* For text of `width` to twice `width` bytes, which its first and its last `width` cover. `width` is at most 8. */
TD_INLINE uint64_t separators_at_ends(td_string text, size_t width, td_string delimiter) {
    typedef uint64_t words __attribute__((vector_size(16)));
    uint64_t first = 0, last = 0, in_width = (1U << width) - 1;
    memcpy(&first, text.bytes, width);
    memcpy(&last, text.bytes + text.size - width, width);
    uint64_t found = separators_among((td_bytes16)(words){first, last}, delimiter);
    return (found & in_width) | (found >> 8 & in_width) << (text.size - width);
}

/* The separators in the block at `offset`, which is less than the text's size. A load that would pass the end of the
 * text is moved back to end there. */
TD_INLINE uint64_t find_separators(td_string text, size_t offset, td_string delimiter) {
    uint64_t found = 0;
    if (text.size >= BLOCK) {
        size_t start = offset < text.size - BLOCK ? offset : text.size - BLOCK;
        for (size_t i = 0; i < BLOCK; i += 16)
            found |= separators_among(td_load_bytes16(text.bytes + start + i), delimiter) << i;
        return found >> (offset - start);
    }
    if (text.size >= 16) {
        for (size_t i = 0; i < BLOCK; i += 16) {
            size_t start = i < text.size - 16 ? i : text.size - 16;
            found |= separators_among(td_load_bytes16(text.bytes + start), delimiter) << start;
        }
        return found;
    }
    if (text.size >= 8) return separators_at_ends(text, 8, delimiter);
    if (text.size >= 4) return separators_at_ends(text, 4, delimiter);
    if (text.size >= 2) return separators_at_ends(text, 2, delimiter);
    return separators_at_ends(text, 1, delimiter);
}

/* The bytes of that block that are in words. */
TD_INLINE uint64_t find_letters(td_string text, size_t offset) {
    size_t left = text.size - offset;
    uint64_t within_text = left < BLOCK ? (1ULL << left) - 1 : UINT64_MAX;
    return ~find_separators(text, offset, (td_string){0}) & within_text;
}

/* Words lie between runs of white space, fields between single bytes, and parts between longer delimiters. For each,
 * one function counts the pieces, and another writes them and returns where they end. In a loop over bits,
 * `bits &= bits - 1` clears the lowest. */

static size_t count_words(td_string text) {
    size_t count = 0;
    uint64_t in_word = 0; /* 1 if the block before ended with a letter */
    for (size_t offset = 0; offset < text.size; offset += BLOCK) {
        uint64_t letters = find_letters(text, offset), after_letters = letters << 1 | in_word;
        count += (size_t)__builtin_popcountll(letters & ~after_letters);
        in_word = letters >> (BLOCK - 1);
    }
    return count;
}

/* A word may end in a later block than it starts in, so starts and sizes are written apart. */
static td_string *write_words(td_string text, td_string *pieces) {
    td_string *unstarted = pieces;
    uint64_t in_word = 0;
    for (size_t offset = 0; offset < text.size; offset += BLOCK) {
        const char *block = text.bytes + offset;
        uint64_t letters = find_letters(text, offset), after_letters = letters << 1 | in_word;
        for (uint64_t starts = letters & ~after_letters; starts; starts &= starts - 1)
            unstarted++->bytes = block + __builtin_ctzll(starts);
        for (uint64_t ends = after_letters & ~letters; ends; ends &= ends - 1, pieces++)
            *pieces = td_span(pieces->bytes, block + __builtin_ctzll(ends));
        in_word = letters >> (BLOCK - 1);
    }
    if (in_word) *pieces = td_span(pieces->bytes, text.bytes + text.size);
    return unstarted;
}

TD_INLINE size_t count_fields(td_string text, char delimiter) {
    size_t count = 1;
    for (size_t offset = 0; offset < text.size; offset += BLOCK)
        count += (size_t)__builtin_popcountll(find_separators(text, offset, (td_string){&delimiter, 1}));
    return count;
}

TD_INLINE td_string *write_fields(td_string text, char delimiter, td_string *pieces) {
    const char *start = text.bytes;
    for (size_t offset = 0; offset < text.size; offset += BLOCK)
        for (uint64_t ends = find_separators(text, offset, (td_string){&delimiter, 1}); ends; ends &= ends - 1) {
            const char *end = text.bytes + offset + __builtin_ctzll(ends);
            *pieces++ = td_span(start, end);
            start = end + 1;
        }
    *pieces++ = td_span(start, text.bytes + text.size);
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
    .rows = {TD_ROWS_APART},
    .infer = tokenize_infer,
    .run = tokenize_run,
};

#include "core/base/error.h"

#include <inttypes.h>
#include <stdio.h>

enum { EXCERPT_BYTES = 64 };

static void append_list(char *text, size_t capacity, const char *format, va_list values) {
    size_t used = strlen(text);
    (void)vsnprintf(text + used, capacity - used, format, values);
    td_utf8_repair(text); /* the cut may fall inside a character */
}

TD_PRINTF(3) static void append(char *text, size_t capacity, const char *format, ...) {
    va_list values;
    va_start(values, format);
    append_list(text, capacity, format, values);
    va_end(values);
}

/* Around each conversion, while a reason is written. */
enum { PIECE_MARK = '\x1f', LONGEST_FORMAT = 700 };

/* Copies the format with its marks, and notes each piece's kind. Returns their count, or -1 if there is no room. */
static int mark_conversions(const char *format, char marked[LONGEST_FORMAT], td_reason_piece *pieces, size_t room) {
    if (strlen(format) + 2 * room >= LONGEST_FORMAT) return -1;
    size_t count = 0;
    for (const char *percent; (percent = strchr(format, '%'));) {
        const char *last = percent + 1 + strspn(percent + 1, "-+ #.*0123456789hlzjt");
        marked = mempcpy(marked, format, (size_t)(percent - format));
        format = last + 1;
        if (*last != '%') {
            if (count == room) return -1;
            pieces[count++] = (td_reason_piece){.is_number = *last != 's' && *last != 'c',
                                                .is_plain = strncmp(percent, TD_PLAIN, strlen(TD_PLAIN)) == 0};
            *marked++ = PIECE_MARK;
        }
        marked = mempcpy(marked, percent, (size_t)(format - percent));
        if (*last != '%') *marked++ = PIECE_MARK;
    }
    memcpy(marked, format, strlen(format) + 1);
    return (int)count;
}

/* Moves marked text to the reason's end, and gives its pieces their places. False if the marks are not the format's. */
static bool take_marked(td_error *err, const char *text, size_t count) {
    size_t used = strlen(err->reason);
    td_reason_piece *pieces = err->pieces + err->piece_count;
    for (size_t marks = 0;; marks++) {
        const char *mark = strchrnul(text, PIECE_MARK);
        size_t size = (size_t)(mark - text), room = sizeof err->reason - 1 - used;
        if (size > room) return false;
        memcpy(err->reason + used, text, size);
        used += size;
        err->reason[used] = '\0';
        if (!*mark || marks == 2 * count) return !*mark && marks == 2 * count;
        *(marks % 2 ? &pieces[marks / 2].end : &pieces[marks / 2].start) = (uint16_t)used;
        text = mark + 1;
    }
}

/* Makes one piece of all the reason from `start` on. */
static void end_with_piece(td_error *err, size_t start) {
    if (err->piece_count == TD_MOST_PIECES) start = err->pieces[--err->piece_count].start;
    err->pieces[err->piece_count++] = (td_reason_piece){(uint16_t)start, (uint16_t)strlen(err->reason)};
}

td_status td_error_append_list(td_error *err, const char *format, va_list values) {
    char marked[LONGEST_FORMAT], text[sizeof err->reason + (size_t)2 * TD_MOST_PIECES];
    size_t start = strlen(err->reason);
    int count = mark_conversions(format, marked, err->pieces + err->piece_count, TD_MOST_PIECES - err->piece_count);
    va_list copy;
    va_copy(copy, values);
    bool has_pieces = count >= 0 && (size_t)vsnprintf(text, sizeof text, marked, copy) < sizeof text &&
                      take_marked(err, text, (size_t)count);
    va_end(copy);
    if (has_pieces) {
        err->piece_count += (size_t)count;
        td_utf8_repair(err->reason);
        return err->code;
    }
    err->reason[start] = '\0';
    append_list(err->reason, sizeof err->reason, format, values);
    end_with_piece(err, start);
    return err->code;
}

static void clear_reason(td_error *err) {
    err->reason[0] = '\0';
    err->piece_count = 0;
    err->element.piece = -1;
}

/* Appends the reason of another error, with its pieces. `hidden` has a bit for each that is to be concealed. */
static void append_reason(td_error *err, const td_error *other, unsigned hidden) {
    size_t at = 0;
    for (size_t i = 0; i < other->piece_count; i++) {
        td_reason_piece piece = other->pieces[i];
        append(err->reason, sizeof err->reason, "%.*s", (int)(piece.start - at), other->reason + at);
        at = piece.end;
        size_t start = strlen(err->reason);
        if (hidden >> i & 1)
            append(err->reason, sizeof err->reason, "(hidden)");
        else
            append(err->reason, sizeof err->reason, "%.*s", piece.end - piece.start, other->reason + piece.start);
        bool has_room = err->piece_count < TD_MOST_PIECES;
        end_with_piece(err, start);
        err->pieces[err->piece_count - 1].is_number = has_room && piece.is_number;
        err->pieces[err->piece_count - 1].is_plain = has_room && piece.is_plain;
    }
    append(err->reason, sizeof err->reason, "%s", other->reason + at);
}

bool td_error_conceal(td_error *err, td_piece_test *is_harmless, const void *context) {
    unsigned hidden = 0;
    for (size_t i = 0; i < err->piece_count; i++) {
        td_reason_piece piece = err->pieces[i];
        td_string text = td_span(err->reason + piece.start, err->reason + piece.end);
        if (text.size && !piece.is_plain && !is_harmless(err, i, text, context)) hidden |= 1U << i;
    }
    if (!hidden) return false;
    const td_error before = *err;
    clear_reason(err);
    append_reason(err, &before, hidden);
    return true;
}

static void append_pointer(char *text, size_t capacity, const td_place *place) {
    if (!place) return;
    append_pointer(text, capacity, place->parent);
    if (place->implied) return;
    if (!place->key.bytes) {
        append(text, capacity, "/%" PRId64, place->index);
        return;
    }
    size_t used = strlen(text);
    if (used + 1 < capacity) text[used++] = '/';
    for (size_t i = 0; i < place->key.size && used + 2 < capacity; i++) {
        char c = place->key.bytes[i];
        if (c == '~' || c == '/') {
            text[used++] = '~';
            text[used++] = c == '~' ? '0' : '1';
        } else {
            text[used++] = (char)(c ? c : '?');
        }
    }
    text[used] = '\0';
    td_utf8_repair(text);
}

int64_t td_place_row(const td_place *place) {
    for (; place && place->parent; place = place->parent)
        if (place->parent->holds_rows && !place->key.bytes) return place->index;
    return -1;
}

void td_error_set(td_error *err, td_status code, const td_place *place, const char *format, ...) {
    err->code = code;
    err->advice = TD_NO_ADVICE;
    err->line = err->record = err->step = -1;
    err->op = NULL;
    err->row = td_place_row(place);
    err->reason_names_row = err->row >= 0;
    err->column = -1;
    err->source[0] = err->at[0] = '\0';
    clear_reason(err);
    append_pointer(err->at, sizeof err->at, place);
    va_list values;
    va_start(values, format);
    td_error_append_list(err, format, values);
    va_end(values);
}

td_status td_error_prefix(td_error *err, const char *format, ...) {
    td_error before = *err;
    clear_reason(err);
    va_list values;
    va_start(values, format);
    td_error_append_list(err, format, values);
    va_end(values);
    append_reason(err, &before, 0);
    return err->code;
}

td_status td_error_append(td_error *err, const char *format, ...) {
    va_list values;
    va_start(values, format);
    td_error_append_list(err, format, values);
    va_end(values);
    return err->code;
}

td_status td_error_within(td_error *err, const char *source_format, ...) {
    td_error before = *err;
    err->source[0] = '\0';
    va_list values;
    va_start(values, source_format);
    append_list(err->source, sizeof err->source, source_format, values);
    va_end(values);
    append(err->source, sizeof err->source, ": %s", before.source);
    return err->code;
}

/* A batch may have a message for each record, so these are put together without printf. */
typedef struct {
    char *start, *at, *last;
} joiner;

static void join(joiner *to, const char *text) {
    size_t size = strlen(text), room = (size_t)(to->last - to->at);
    to->at = mempcpy(to->at, text, size < room ? size : room);
    *to->at = '\0';
    if (size > room) td_utf8_repair(to->start); /* the cut may fall inside a character */
}

static void join_number(joiner *to, const char *before, uint64_t number, const char *after) {
    char digits[sizeof "18446744073709551615"], *first = digits + sizeof digits - 1;
    *first = '\0';
    do *--first = (char)('0' + number % 10);
    while (number /= 10);
    join(to, before);
    join(to, first);
    join(to, after);
}

td_message td_error_message(const td_error *err) {
    td_message message;
    joiner to = {message.text, message.text, message.text + sizeof message.text - 1};
    join(&to, err->source);
    if (err->line >= 0 && !td_is_syntax_error(err)) join_number(&to, "line ", (uint64_t)err->line, ": ");
    if (err->record >= 0 && !err->reason_names_row) join_number(&to, "record ", (uint64_t)err->record, ": ");
    if (err->step >= 0) join_number(&to, "step ", (uint64_t)err->step, err->op ? " (" : ": ");
    if (err->step >= 0 && err->op) {
        join(&to, err->op);
        join(&to, "): ");
    }
    if (err->row >= 0 && err->record < 0 && !err->reason_names_row) join_number(&to, "row ", (uint64_t)err->row, ": ");
    join(&to, err->reason);
    return message;
}

bool td_is_refusal(td_status code) {
    return code == TD_ERR_MALFORMED || code == TD_ERR_NOT_FOUND || code == TD_ERR_ARG || code == TD_ERR_VALUE ||
           code == TD_ERR_DTYPE || code == TD_ERR_SHAPE;
}

td_phrase td_phrase_of(const char *format, ...) {
    td_phrase phrase = {""};
    va_list values;
    va_start(values, format);
    append_list(phrase.text, sizeof phrase.text, format, values);
    va_end(values);
    return phrase;
}

td_phrase td_excerpt(td_string text) {
    td_phrase phrase = {""};
    size_t at = 0, used = 0;
    while (at < text.size && used < EXCERPT_BYTES) {
        uint32_t code_point;
        size_t size = td_utf8_decode(text.bytes + at, text.bytes + text.size, &code_point);
        if (size && code_point >= ' ' && code_point != 0x7F) {
            memcpy(phrase.text + used, text.bytes + at, size);
            used += size;
        } else {
            append(phrase.text, sizeof phrase.text, "\\x%02x", (unsigned char)text.bytes[at]);
            used = strlen(phrase.text);
        }
        at += size ? size : 1;
    }
    if (at < text.size) append(phrase.text, sizeof phrase.text, "...");
    return phrase;
}

td_phrase td_quote(td_string text) {
    td_phrase phrase;
    joiner to = {phrase.text, phrase.text, phrase.text + sizeof phrase.text - 1};
    join(&to, "\"");
    join(&to, td_excerpt(text).text);
    join(&to, "\"");
    return phrase;
}

/* An item of a list of rows that has no name. */
static bool is_unnumbered_row(const td_place *place) {
    return place && place->parent && place->parent->holds_rows && place->parent->key.size == 0 &&
           place->parent->key.bytes;
}

td_phrase td_place_text(const td_place *place) {
    if (!place) return td_phrase_of("the top level");
    if (is_unnumbered_row(place)) return td_phrase_of("the row");
    if ((!place->parent || is_unnumbered_row(place->parent)) && place->key.bytes) return td_excerpt(place->key);
    td_phrase parent = place->parent ? td_place_text(place->parent) : (td_phrase){""};
    if (!place->key.bytes) return td_phrase_of("%s[%" PRId64 "]", parent.text, place->index);
    return td_phrase_of("%s%s%s", parent.text, place->parent ? "." : "", td_excerpt(place->key).text);
}

#include "core/rows/csv/cursor.h"

#include "core/rows/skipping.h"

/* The cursor is at a character's start, before the first byte that is not UTF-8. */
static td_status fail_encoding(td_csv csv, td_error *err) {
    uint32_t code_point;
    for (size_t size; (size = td_utf8_decode(csv.at, csv.end, &code_point));) csv.at += size;
    td_error_set(err, TD_ERR_MALFORMED, NULL,
                 "byte 0x%02X is not UTF-8, so the CSV may be Latin-1 or Windows-1252; save it as UTF-8",
                 (unsigned)(uint8_t)*csv.at);
    return td_error_in_line(err, td_csv_line(&csv));
}

/* In small pieces, since most are ASCII and need no decoding. */
td_status td_csv_check_utf8(td_csv csv, td_arena *arena, td_error *err) {
    enum { PIECE = 256, MOST_CONTINUATIONS = 3 };
    while (csv.at < csv.end) {
        const char *stop = csv.end - csv.at > PIECE ? csv.at + PIECE : csv.end;
        for (int i = 0; i < MOST_CONTINUATIONS && stop < csv.end && td_continues_character(*stop); i++) stop++;
        td_string piece = td_span(csv.at, stop);
        if (!td_is_all_ascii(piece) && !td_is_utf8(piece)) return fail_encoding(csv, err);
        TD_TRY(td_work_progress(&arena->work, piece.size, err));
        csv.at = stop;
    }
    return TD_OK;
}

td_status td_csv_open(td_csv *csv, td_string text, char separator, td_error *err) {
    const char *encoding = td_wide_encoding(text);
    if (encoding) return td_fail(err, TD_ERR_MALFORMED, NULL, "the CSV is %s text; save it as UTF-8", encoding);
    text = text.size ? td_skip_byte_order_mark(text) : td_str("");
    *csv = (td_csv){text.bytes, text.bytes, text.bytes + text.size, separator};
    return TD_OK;
}

static size_t tabs_in_line_of(const td_csv *csv, const char *at) {
    while (at > csv->begin && !td_csv_is_line_end(at[-1])) at--;
    size_t count = 0;
    for (; at < csv->end && !td_csv_is_line_end(*at); at++) count += *at == '\t';
    return count;
}

/* Many writers of TSV quote nothing, so that a cell may begin with a quote, and one in a later row end with one. The
 * two lines then have equally many tabs, and some lie between the quotes unless the table has one column. */
static bool may_join_rows(const td_csv *csv, td_string content) {
    const char *end = content.bytes + content.size;
    if (csv->separator != '\t' || td_csv_find_cell_end(content.bytes, end, '\n') == end) return false;
    size_t tabs = tabs_in_line_of(csv, content.bytes);
    return tabs == tabs_in_line_of(csv, end) && (tabs == 0 || memchr(content.bytes, '\t', content.size));
}

static td_csv_fault read_quoted(td_csv *csv, const char *content, td_csv_cell *cell) {
    const char *close = content;
    cell->has_doubled_quotes = false;
    for (;;) {
        close = memchr(close, '"', (size_t)(csv->end - close));
        if (!close) return TD_CSV_OPEN_QUOTE;
        if (close - content > TD_CSV_LARGEST_CELL) return TD_CSV_LONG_CELL;
        if (close + 1 == csv->end || close[1] != '"') break;
        cell->has_doubled_quotes = true;
        close += 2;
    }
    const char *stop = td_csv_skip_spaces(close + 1, csv->end);
    if (stop < csv->end && *stop != csv->separator && !td_csv_is_line_end(*stop)) return TD_CSV_TEXT_AFTER_QUOTE;
    cell->text = td_span(content, close);
    if (may_join_rows(csv, cell->text)) return TD_CSV_JOINED_ROWS;
    if (csv->keeps_spaces && stop > close + 1) *cell = (td_csv_cell){td_span(content, stop), true};
    csv->at = stop;
    return TD_CSV_OK;
}

/* People type a space before a quoted cell. No writer means it as text, since it would quote those quotes. */
td_csv_fault td_csv_read_any_cell(td_csv *csv, td_csv_cell *cell) {
    const char *first = csv->keeps_spaces ? csv->at : td_csv_skip_spaces(csv->at, csv->end);
    if (first < csv->end && *first == '"') return read_quoted(csv, first + 1, cell);
    const char *stop = td_csv_find_cell_end(first, csv->end, csv->separator);
    if (stop - csv->at > TD_CSV_LARGEST_CELL) return TD_CSV_LONG_CELL;
    *cell = (td_csv_cell){td_span(csv->at, stop), false};
    csv->at = stop;
    return TD_CSV_OK;
}

/* CR CR LF is what becomes of CR LF in a file that is written as text on Windows. */
void td_csv_pass_line_end(td_csv *csv) {
    size_t left = (size_t)(csv->end - csv->at);
    if (left >= 2 && memcmp(csv->at, "\r\n", 2) == 0)
        csv->at += 2;
    else if (left >= 3 && memcmp(csv->at, "\r\r\n", 3) == 0)
        csv->at += 3;
    else if (left)
        csv->at++;
}

td_status td_csv_unescape(td_csv_cell *cell, td_arena *arena, td_error *err) {
    char *copy = td_arena_alloc_text(arena, cell->text.size, err), *out = copy;
    if (!copy) return td_failure(err);
    for (size_t i = 0; i < cell->text.size; i++) {
        if (cell->text.bytes[i] == '"') i++; /* to its double, or to the space after a closing quote */
        *out++ = cell->text.bytes[i];
    }
    *cell = (td_csv_cell){td_span(copy, out), false};
    return TD_OK;
}

size_t td_csv_line(const td_csv *csv) {
    return (size_t)td_count_line_ends(csv->begin, csv->at) + 1;
}

td_status td_csv_fail(const td_csv *csv, td_csv_fault fault, const td_place *place, td_error *err) {
    td_phrase start = td_excerpt(td_span(csv->at, td_csv_find_cell_end(csv->at, csv->end, '\n')));
    if (fault == TD_CSV_LONG_CELL)
        return td_fail(err, TD_ERR_TOO_LARGE, place, "the cell at `%s` is over the limit of %d bytes%s", start.text,
                       TD_CSV_LARGEST_CELL, *csv->at == '"' ? "; is its closing quote missing?" : "");
    if (fault == TD_CSV_JOINED_ROWS)
        return td_fail(err, TD_ERR_MALFORMED, place,
                       "the cell at `%s` opens a quote that closes on a later line, in what may be another row; put a "
                       "cell that holds a quote in quotes, and write that one twice, or use CSV if it is all one cell",
                       start.text);
    return td_fail(err, TD_ERR_MALFORMED, place,
                   "the cell at `%s` %s; put a cell that holds a quote in quotes, and write that one twice", start.text,
                   fault == TD_CSV_OPEN_QUOTE ? "opens a quote that never closes" : "goes on after its closing quote");
}

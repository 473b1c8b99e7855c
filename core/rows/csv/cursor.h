/* Splits CSV text into cells, as RFC 4180 has it, with any separator and any line end. It knows nothing of headers or
 * types. */
#pragma once

#include "core/base/byte_mask.h"
#include "core/memory/arena.h"

enum { TD_CSV_MOST_COLUMNS = 16384, TD_CSV_LARGEST_CELL = 1 << 20 };

typedef struct {
    const char *begin, *at, *end;
    char separator;
    bool keeps_spaces; /* round quotes, as read_csv does: after a space, a quote is text */
} td_csv;

typedef struct {
    td_string text; /* as written, without the quotes round it; but with the closing one if kept spaces follow */
    bool has_doubled_quotes;
} td_csv_cell;

typedef enum {
    TD_CSV_OK,
    TD_CSV_OPEN_QUOTE,
    TD_CSV_TEXT_AFTER_QUOTE,
    TD_CSV_LONG_CELL,
    TD_CSV_JOINED_ROWS
} td_csv_fault;

/* Refuses UTF-16 and UTF-32, and skips a byte-order mark. */
td_status td_csv_open(td_csv *csv, td_string text, char separator, td_error *err);
/* From the cursor to the end. */
td_status td_csv_check_utf8(td_csv csv, td_arena *arena, td_error *err);

static inline bool td_csv_is_line_end(char c) {
    return c == '\n' || c == '\r';
}

static inline const char *td_csv_skip_spaces(const char *at, const char *end) {
    while (at < end && *at == ' ') at++;
    return at;
}

/* The first separator or line end, else `end`. */
TD_INLINE const char *td_csv_find_cell_end(const char *at, const char *end, char separator) {
    for (; end - at >= 16; at += 16) {
        td_bytes16 c = td_load_bytes16(at);
        uint64_t stops = td_byte_mask((td_bytes16)((c == (uint8_t)separator) | (c == '\n') | (c == '\r')));
        if (stops) return at + __builtin_ctzll(stops);
    }
    while (at < end && *at != separator && !td_csv_is_line_end(*at)) at++;
    return at;
}

/* The slow part of td_csv_read_cell. */
td_csv_fault td_csv_read_any_cell(td_csv *csv, td_csv_cell *cell);

/* Moves to the end of the cell at the cursor. After a fault, the cursor has not moved. */
TD_INLINE td_csv_fault td_csv_read_cell(td_csv *csv, td_csv_cell *cell) {
    const char *start = csv->at;
    if (start == csv->end || *start == '"' || *start == ' ') return td_csv_read_any_cell(csv, cell);
    const char *stop = td_csv_find_cell_end(start, csv->end, csv->separator);
    if (stop - start > TD_CSV_LARGEST_CELL) return TD_CSV_LONG_CELL;
    *cell = (td_csv_cell){td_span(start, stop), false};
    csv->at = stop;
    return TD_CSV_OK;
}

/* At a cell's end: false if its line ends there. */
static inline bool td_csv_pass_separator(td_csv *csv) {
    if (csv->at == csv->end || *csv->at != csv->separator) return false;
    csv->at++;
    return true;
}

/* The cursor is at a line's end, or at the text's. */
void td_csv_pass_line_end(td_csv *csv);

/* Makes doubled quotes single, and drops a closing one, in a copy. */
td_status td_csv_unescape(td_csv_cell *cell, td_arena *arena, td_error *err);

/* The line of the cursor, from 1. It is counted from the start, so this is for messages only. */
size_t td_csv_line(const td_csv *csv);
/* The refusal for a fault of the cell at the cursor. Its message leaves the line to the caller. */
td_status td_csv_fail(const td_csv *csv, td_csv_fault fault, const td_place *place, td_error *err);

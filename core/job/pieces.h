/* Reads a text of any size, CSV or JSON Lines, as many jobs:
 *
 *     td_pieces_open with the text's head
 *     td_cut_piece, again and again, on what follows. What it leaves goes before the next block of text.
 *     td_read_piece for each piece, in any order and on any thread
 *
 * No record, and no fault of one, depends on where the blocks or the pieces end. */
#pragma once

#include "core/job/job.h"
#include "core/rows/csv/table.h"

enum { TD_JSON_LINES = '\0', TD_LONGEST_RECORD = 16 << 20 };

typedef struct {
    td_read_options options; /* of every piece's job */
    td_csv_header header;    /* with the separator TD_JSON_LINES, it has no columns */
    td_csv_blank_lines blanks;
    size_t start; /* the bytes before the first record */
} td_pieces;

typedef struct {
    size_t size; /* 0 if the text holds no whole record */
    int64_t records, lines;
} td_cut;

/* `separator` is the one to take if the header does not decide, or TD_JSON_LINES. `head` and all that the job has must
 * last as long as `pieces`. Sets options.first_line to the line at `start`. */
td_status td_pieces_open(td_pieces *pieces, td_job *job, td_string head, bool is_whole_text, char separator);

/* Measures the whole records at the start of `text`, which is on `line`. `is_last` says that no text follows. */
td_status td_cut_piece(const td_pieces *pieces, td_string text, int64_t line, int64_t most_records, bool is_last,
                       td_cut *cut, td_error *err);

typedef struct {
    td_string text;
    int64_t first_record, first_line;
} td_piece;

/* Gives a new job its inputs, and leaves in `records` what is known of them. */
td_status td_read_piece(const td_pieces *pieces, td_job *job, td_piece piece, td_records *records);

/* Reads CSV with a header as a stored pipeline's records. */
#pragma once

#include "core/rows/csv/header.h"

/* What a table's blank lines are. Only in a lone column can they be records, which then miss their value. */
typedef struct {
    bool are_records, last_are_records; /* before the last line with content, and after it */
    bool spaces_are_text;               /* so that a line of them is not blank */
} td_csv_blank_lines;

td_csv_blank_lines td_csv_blank_lines_of(td_records *records, const td_csv_header *header);

/* `separator` is the one to take if the header does not decide. Strings are views of the text. */
td_status td_read_csv_table(td_inputs *inputs, td_string text, char separator);

/* The inputs' text is whole rows, of a table whose header was read before. */
td_status td_read_csv_piece(td_records *records, const td_csv_header *header);

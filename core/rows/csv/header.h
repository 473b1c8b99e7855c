/* Finds a CSV table's header and separator by the pipeline's inputs, and matches its columns to them. */
#pragma once

#include "core/rows/csv/cursor.h"
#include "core/rows/records.h"

typedef struct {
    td_path_member *columns; /* as the header names them; the node is NULL for one that no input reads */
    size_t count;
    char separator;
    bool keeps_spaces;
    const td_kept_column *kept; /* for each kept field; the column is `count` for one that is only a common field */
} td_csv_header;

/* Whether the pipeline reads CSV as pandas or polars does, to which a quote after a space is text. */
bool td_csv_keeps_spaces(const td_stored *stored);

/* Sets the separator, whose value so far wins a tie, and moves the cursor to the line after the header. */
td_status td_read_csv_header(const td_records *records, td_csv *csv, td_csv_header *header);

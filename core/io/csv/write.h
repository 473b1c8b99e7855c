/* Cells of CSV, as RFC 4180 has them. Each is written with a comma after it, which the row's end takes back. */
#pragma once

#include "core/io/output.h"
#include "core/pipeline/bind/value.h"

/* `text` is UTF-8. What a spreadsheet would take for a formula gets a leading '. */
void td_csv_write_text(td_output *out, td_string text);

static inline void td_csv_write_nulls(td_output *out, size_t count) {
    if (!count || !td_output_room(out, count)) return;
    memset(out->at, ',', count);
    out->at += count;
}

/* `start` is the output's size before the row, which has at least one cell. */
void td_csv_end_row(td_output *out, size_t start);

/* A tensor's rows: [B] as a cell each, [B,K] as K cells, and any other as JSON in one cell. */
typedef struct {
    const td_value *value;
    bool is_numbered; /* its cells are NAME_0, NAME_1, ... */
    size_t width;
    const td_string *texts;        /* of its cells, if they are not numbers */
    struct td_row_writer *numbers; /* if they are */
} td_csv_column;

td_status td_csv_column_start(td_csv_column *column, td_output *out, const td_value *value);
/* Rows go in order, from 0. */
td_status td_csv_write_row(const td_csv_column *column, td_output *out, int64_t row);

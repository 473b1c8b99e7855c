#include "core/job/piece_lines.h"

#include "core/rows/csv/common.h"
#include "core/rows/csv/cursor.h"
#include "core/rows/json/kept.h"
#include "core/rows/json/record.h"

static td_status read_line(td_records *records, td_json json) {
    const td_place place = td_records_place(records);
    if (records->inputs->options.kept_count) TD_TRY(td_keep_json_record(records, json, &place));
    TD_TRY(td_read_json_record(records, &json, &place));
    TD_TRY(td_json_finish(&json));
    TD_TRY(td_read_common_fields(records, &place));
    return td_records_end_record(records);
}

/* A reader stops at the first thing that it cannot use, whose real cause may be a slip in the line's syntax. */
static td_status reject_line(td_records *records, td_json json, td_status status) {
    if (!td_is_refusal(status)) return status;
    td_status syntax = td_json_skip(&json, NULL);
    if (syntax == TD_OK) syntax = td_json_finish(&json);
    return td_records_reject(records, syntax == TD_OK ? status : syntax);
}

td_status td_read_piece_lines(td_records *records) {
    const td_inputs *inputs = records->inputs;
    td_csv lines = {.at = inputs->text.bytes, .end = inputs->text.bytes + inputs->text.size};
    for (size_t before = (size_t)inputs->options.first_line - 1; lines.at < lines.end; before++) {
        const char *start = lines.at, *end = lines.at = td_csv_find_cell_end(start, lines.end, '\n');
        td_csv_pass_line_end(&lines);
        if (!td_trim(td_span(start, end)).size) continue;
        const td_json json = {start, start, end, records->arena, records->err, before};
        TD_TRY(td_records_begin_record(records, start));
        td_status status = read_line(records, json);
        if (status != TD_OK) TD_TRY(reject_line(records, json, status));
    }
    /* A record that lacks a field is rejected in the same words, whether or not another in this piece has it. */
    td_column *column;
    for (size_t i = 0; i < records->stored->input_count; i++)
        if (records->stored->inputs[i].presence == TD_REQUIRED) TD_TRY(td_records_column(records, i, &column));
    return TD_OK;
}

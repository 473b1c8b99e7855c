#include "core/job/pieces.h"

#include "core/job/piece_lines.h"
#include "core/rows/csv/cut.h"
#include "core/rows/csv/usual_rows.h"

static bool is_json_lines(const td_pieces *pieces) {
    return pieces->header.separator == TD_JSON_LINES;
}

/* The header may end where the head does only if the whole text ends there. */
static td_status read_header(td_pieces *pieces, td_inputs *inputs, td_string head, bool is_whole_text) {
    td_records records;
    TD_TRY(td_records_start(&records, inputs, &td_place_rows));
    td_csv csv;
    TD_TRY(td_csv_open(&csv, head, pieces->header.separator, inputs->err));
    TD_TRY(td_read_csv_header(&records, &csv, &pieces->header));
    TD_TRY(td_csv_check_utf8((td_csv){csv.begin, csv.begin, csv.at}, inputs->arena, inputs->err));
    if (csv.at == csv.end && !is_whole_text)
        return td_fail(inputs->err, TD_ERR_TOO_LARGE, NULL, "the header does not end within %zu bytes", head.size);
    pieces->blanks = td_csv_blank_lines_of(&records, &pieces->header);
    pieces->start = (size_t)(csv.at - head.bytes);
    pieces->options.first_line = (int64_t)td_csv_line(&csv);
    return TD_OK;
}

static bool is_array_of_records(td_string text) {
    text = td_trim(text);
    if (!td_starts_with(text, "[")) return false;
    text = td_trim((td_string){text.bytes + 1, text.size - 1});
    return td_starts_with(text, "{") || td_starts_with(text, "]");
}

td_status td_pieces_open(td_pieces *pieces, td_job *job, td_string head, bool is_whole_text, char separator) {
    *pieces = (td_pieces){job->inputs.options, .header.separator = separator};
    if (!is_json_lines(pieces)) return read_header(pieces, &job->inputs, head, is_whole_text);
    const char *encoding = td_wide_encoding(head);
    if (encoding) return td_fail(job->err, TD_ERR_MALFORMED, NULL, "the JSON is %s text; save it as UTF-8", encoding);
    if (is_array_of_records(td_skip_byte_order_mark(head)))
        return td_fail(job->err, TD_ERR_MALFORMED, NULL,
                       "the file is one JSON array, where JSON Lines, with a record on each line, are due; convert it "
                       "with `jq -c '.[]'`, or write it with pandas' to_json(orient=\"records\", lines=True)");
    pieces->start = head.size - td_skip_byte_order_mark(head).size;
    pieces->options.first_line = 1;
    return TD_OK;
}

/* Whether a row is a record wherever it stands. */
static bool is_always_record(const td_pieces *pieces, td_string row) {
    if (is_json_lines(pieces)) return td_trim(row).size;
    const char *end = row.bytes + row.size;
    const char *text = pieces->blanks.spaces_are_text ? row.bytes : td_csv_skip_spaces(row.bytes, end);
    return text < end || pieces->blanks.last_are_records;
}

static td_status fail_long_record(td_string record, int64_t line, td_error *err) {
    td_error_set(err, TD_ERR_TOO_LARGE, NULL,
                 "the record at `%s` is over the limit of %d bytes; is a closing quote or a line end missing?",
                 td_excerpt(record).text, TD_LONGEST_RECORD);
    return td_error_in_line(err, (size_t)line);
}

td_status td_cut_piece(const td_pieces *pieces, td_string text, int64_t line, int64_t most_records, bool is_last,
                       td_cut *cut, td_error *err) {
    enum { LONGEST_LINE_END = 3 };
    const bool is_json = is_json_lines(pieces), counts_blanks = pieces->blanks.are_records;
    td_csv csv = {text.bytes, text.bytes, text.bytes + text.size, pieces->header.separator,
                  pieces->header.keeps_spaces};
    td_csv usual = csv;
    if (text.size > TD_LONGEST_RECORD) usual.end = text.bytes + TD_LONGEST_RECORD;
    const td_csv_passed passed = td_csv_pass_usual_rows(&usual, most_records, !is_json);
    int64_t records = passed.rows;
    csv.at = usual.at;
    *cut = (td_cut){(size_t)(csv.at - text.bytes), records};
    while (csv.at < csv.end && cut->records < most_records) {
        const char *start = csv.at;
        if (is_json)
            csv.at = td_csv_find_cell_end(start, csv.end, '\n');
        else
            td_csv_pass_row(&csv);
        if (csv.at - (text.bytes + cut->size) > TD_LONGEST_RECORD) {
            if (!cut->size) return fail_long_record(text, line, err);
            break;
        }
        if (!is_last && csv.end - csv.at < LONGEST_LINE_END) break;
        bool is_record = is_always_record(pieces, td_span(start, csv.at));
        td_csv_pass_line_end(&csv);
        records += is_record || counts_blanks;
        /* In a lone column, only a later record shows that a blank line is one too. So only the last piece ends so. */
        if (is_record || !counts_blanks || (is_last && csv.at == csv.end))
            *cut = (td_cut){(size_t)(csv.at - text.bytes), is_record ? records : cut->records};
    }
    cut->lines = passed.lines + td_count_line_ends(usual.at, text.bytes + cut->size);
    return TD_OK;
}

td_status td_read_piece(const td_pieces *pieces, td_job *job, td_piece piece, td_records *records) {
    td_inputs *inputs = &job->inputs;
    inputs->options = pieces->options;
    inputs->options.first_record = piece.first_record;
    inputs->options.first_line = piece.first_line;
    inputs->text = piece.text;
    TD_TRY(td_records_start(records, inputs, &td_place_rows));
    TD_TRY(is_json_lines(pieces) ? td_read_piece_lines(records) : td_read_csv_piece(records, &pieces->header));
    return td_records_finish(records);
}

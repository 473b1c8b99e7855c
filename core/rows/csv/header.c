#include "core/rows/csv/header.h"

#include "core/rows/csv/pandas_names.h"

enum { HEADER_WITHIN_LINES = 20 };

static const char separators[] = ",;\t";

/* Tabs stay: with them gone, a line of TSV could pass for one column of CSV. */
static td_string trim_spaces(td_string name) {
    while (name.size && name.bytes[name.size - 1] == ' ') name.size--;
    const char *end = name.bytes + name.size;
    return td_span(td_csv_skip_spaces(name.bytes, end), end);
}

/* How many cells of the line at the cursor name an input. A title may be any text, so a fault only ends the count. */
static td_status count_names(const td_records *records, td_csv csv, size_t *count) {
    const char *start = csv.at;
    *count = 0;
    td_csv_cell cell;
    for (size_t i = 0; i < TD_CSV_MOST_COLUMNS && td_csv_read_cell(&csv, &cell) == TD_CSV_OK; i++) {
        if (cell.has_doubled_quotes) TD_TRY(td_csv_unescape(&cell, records->arena, records->err));
        *count += td_may_be_field(records->stored->paths.root, cell.text);
        if (!td_csv_pass_separator(&csv)) break;
    }
    return td_work_progress(&records->arena->work, (uint64_t)(csv.at - start), records->err);
}

/* Gives the cursor the separator with which its line names the most inputs. */
static td_status choose_separator(const td_records *records, td_csv *csv, size_t *most) {
    const char preferred = csv->separator;
    TD_TRY(count_names(records, *csv, most));
    for (const char *separator = separators; *separator; separator++) {
        size_t count = 0;
        if (*separator != preferred)
            TD_TRY(
                count_names(records, (td_csv){csv->begin, csv->at, csv->end, *separator, csv->keeps_spaces}, &count));
        if (count <= *most) continue;
        *most = count;
        csv->separator = *separator;
    }
    return TD_OK;
}

static td_string line_at(const td_csv *csv) {
    return td_span(csv->at, td_csv_find_cell_end(csv->at, csv->end, '\n'));
}

static bool is_one_line(const td_csv *csv) {
    return td_csv_find_cell_end(csv->begin, csv->end, '\n') == csv->end;
}

static td_status blame_lost_line_ends(td_error *err) {
    td_error_append(err, "the body has no line end");
    return td_error_advise(err, TD_KEEP_LINE_ENDS);
}

static td_status fail_no_header(const td_records *records, td_csv csv) {
    csv.at = csv.begin;
    td_error_set(records->err, TD_ERR_ARG, NULL,
                 "the CSV has no header: none of its first %d lines names an input of pipeline %s, which reads %s; ",
                 HEADER_WITHIN_LINES, records->stored->name, td_field_names_text(records->stored).text);
    if (csv.at == csv.end) return td_error_append(records->err, "the body is empty");
    td_error_append(records->err, "line 1 is %s, and ", td_quote(line_at(&csv)).text);
    if (is_one_line(&csv)) return blame_lost_line_ends(records->err);
    return td_error_append(records->err, "the separator must be a comma, a semicolon or a tab");
}

static td_status find_header(const td_records *records, td_csv *csv) {
    for (int number = 0; number < HEADER_WITHIN_LINES && csv->at < csv->end; number++) {
        size_t names;
        TD_TRY(choose_separator(records, csv, &names));
        if (names) return TD_OK;
        td_string line = line_at(csv);
        bool is_excel_hint = line.size == 5 && td_starts_with(line, "sep=");
        if (is_excel_hint && memchr(separators, line.bytes[4], sizeof separators - 1)) csv->separator = line.bytes[4];
        csv->at += line.size;
        td_csv_pass_line_end(csv);
    }
    return fail_no_header(records, *csv);
}

static td_status read_names(const td_records *records, td_csv *csv, td_csv_header *header) {
    td_buffer columns = {0};
    do {
        if (header->count++ == TD_CSV_MOST_COLUMNS)
            return td_fail(records->err, TD_ERR_TOO_LARGE, NULL, "the header is over the limit of %d columns",
                           TD_CSV_MOST_COLUMNS);
        td_csv_cell cell;
        td_csv_fault fault = td_csv_read_cell(csv, &cell);
        if (fault) return td_csv_fail(csv, fault, NULL, records->err);
        if (cell.has_doubled_quotes) TD_TRY(td_csv_unescape(&cell, records->arena, records->err));
        td_path_member column = {cell.text, td_path_find(records->stored->paths.root, cell.text)};
        TD_TRY(td_buffer_append(&columns, &column, sizeof column, records->arena, records->err));
    } while (td_csv_pass_separator(csv));
    header->columns = (td_path_member *)columns.bytes;
    return TD_OK;
}

/* A column with no name is left to the rows: it is pandas' index, or a spreadsheet's empty margin. */
static td_status match_columns(const td_records *records, const td_csv_header *header) {
    const td_paths *paths = &records->stored->paths;
    TD_TRY(td_match_columns(records->inputs, paths->root, NULL, header->columns, header->count, NULL));
    TD_NEW(td_string, name_of, paths->node_count, records->arena, records->err);
    for (td_path_member *column = header->columns; column < header->columns + header->count; column++) {
        column->name = trim_spaces(column->name);
        if (!column->node) continue;
        td_string *earlier = &name_of[column->node->number];
        if (earlier->bytes)
            return td_fail(records->err, TD_ERR_ARG, NULL, "columns %s and %s name the same input; remove one",
                           td_quote(*earlier).text, td_quote(column->name).text);
        *earlier = column->name;
    }
    return TD_OK;
}

/* A table that has lost its line ends must not pass for a header with no records. */
static td_status check_lone_line(const td_records *records, const td_csv_header *header) {
    for (size_t i = 0; i < header->count; i++)
        if (!header->columns[i].node && !td_holds_kept_field(&records->inputs->options, header->columns[i].name))
            return td_fail(records->err, TD_ERR_MALFORMED, NULL, "no input reads column %s, and no record follows",
                           td_quote(header->columns[i].name).text);
    return TD_OK;
}

static td_status find_kept(const td_records *records, td_csv_header *header) {
    const td_read_options *options = &records->inputs->options;
    TD_NEW(td_kept_column, kept, options->kept_count, records->arena, records->err);
    for (size_t i = 0; i < options->kept_count; i++) {
        td_status status = td_find_kept_column(records->inputs, trim_spaces(options->kept_names[i]), NULL,
                                               header->columns, header->count, &kept[i]);
        bool has_own_column = kept[i].is_exact && !kept[i].below.size;
        if (!has_own_column && td_find_common_field(options, options->kept_names[i]))
            kept[i].column = header->count;
        else
            TD_TRY(status);
    }
    header->kept = kept;
    return TD_OK;
}

static td_status read_header(const td_records *records, td_csv *csv, td_csv_header *header) {
    TD_TRY(read_names(records, csv, header));
    TD_TRY(td_name_columns_as_pandas(records, header->columns, header->count));
    TD_TRY(match_columns(records, header));
    TD_TRY(find_kept(records, header));
    return is_one_line(csv) ? check_lone_line(records, header) : TD_OK;
}

bool td_csv_keeps_spaces(const td_stored *stored) {
    for (size_t i = 0; i < stored->input_count; i++)
        if (stored->inputs[i].csv == TD_PANDAS_CSV || stored->inputs[i].csv == TD_POLARS_CSV) return true;
    return false;
}

td_status td_read_csv_header(const td_records *records, td_csv *csv, td_csv_header *header) {
    *header = (td_csv_header){0};
    header->keeps_spaces = csv->keeps_spaces = td_csv_keeps_spaces(records->stored);
    TD_TRY(find_header(records, csv));
    header->separator = csv->separator;
    const td_csv start = *csv;
    td_status status = read_header(records, csv, header);
    if (status == TD_OK) td_csv_pass_line_end(csv);
    if (!td_is_refusal(status) && status != TD_ERR_TOO_LARGE) return status;
    if (is_one_line(csv)) {
        td_error_append(records->err, "; ");
        blame_lost_line_ends(records->err);
    }
    return td_error_in_line(records->err, td_csv_line(&start));
}

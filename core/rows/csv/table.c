#include "core/rows/csv/table.h"

#include "core/rows/csv/cell.h"
#include "core/rows/csv/common.h"
#include "core/rows/csv/cut.h"
#include "core/rows/csv/usual_cell.h"

enum { WORK_PER_BYTE = 4, WORK_PER_CELL = 16 };

typedef struct {
    td_records *records;
    const td_csv_header *header;
    bool has_bad_bytes; /* somewhere, so each row is checked for UTF-8 */
    td_csv csv;
    const char *quick_end; /* after the last LF, which stops the quick readers */
    td_csv_plan *plans;
    size_t column_count;
    td_due_floats due_float32, due_float64;
} csv_table;

static void settle_floats(csv_table *table) {
    td_settle_floats(&table->due_float32);
    td_settle_floats(&table->due_float64);
}

/* A direct column gets a row from every record, and from no other cell, so it is never left behind. */
static td_column *direct_column(td_records *records, const td_path_node *node, bool has_json_cells) {
    if (!node || node->input_count != 1 || node->reader_count != 1 || (node->depth > 1 && has_json_cells)) return NULL;
    td_column *column = &records->columns[node->inputs[0]];
    return column->row.rank == 0 ? column : NULL;
}

static void plan_direct_column(csv_table *table, td_csv_plan *plan) {
    table->records->inputs->has_input = true; /* its usual cells leave no trace in the nodes */
    plan->dtype = plan->direct->input->type.dtype;
    plan->width = td_dtype_size(plan->dtype);
    plan->screens_values = td_screens_values(plan->direct->input);
    if (plan->screens_values || (plan->dtype != TD_FLOAT32 && plan->dtype != TD_FLOAT64)) return;
    plan->due = plan->dtype == TD_FLOAT32 ? &table->due_float32 : &table->due_float64;
    plan->due->dtype = plan->dtype;
}

static td_status plan_columns(csv_table *table) {
    const td_csv_header *header = table->header;
    td_records *records = table->records;
    bool has_json_cells = false; /* with inputs inside them */
    for (const td_path_member *column = header->columns; column < header->columns + header->count; column++)
        has_json_cells |= column->node && column->node->input_count > column->node->reader_count;
    TD_NEW(td_csv_plan, plans, header->count, records->arena, records->err);
    for (size_t i = 0; i < header->count; i++) {
        td_csv_plan *plan = &plans[i];
        plan->node = header->columns[i].node;
        plan->name = header->columns[i].name;
        plan->direct = direct_column(records, plan->node, has_json_cells);
        plan->is_last = i + 1 == header->count;
        if (plan->direct) plan_direct_column(table, plan);
        /* An unread column is kept, or has no name. The first may be pandas' index. */
        plan->must_be_empty =
            !plan->node && i > 0 && !td_inputs_ignore_extra(records->inputs) && !td_trim(plan->name).size;
    }
    table->plans = plans;
    table->column_count = header->count;
    return TD_OK;
}

static td_status read_any_cell(csv_table *table, const td_csv_plan *plan, const td_place *record) {
    td_records *records = table->records;
    td_place place = {record, plan->name};
    const char *start = table->csv.at;
    td_csv_cell cell;
    td_csv_fault fault = td_csv_read_cell(&table->csv, &cell);
    if (fault) return td_csv_fail(&table->csv, fault, &place, records->err);
    if (plan->must_be_empty && td_trim(cell.text).size)
        return td_fail(records->err, TD_ERR_ARG, record, "%s is in column %td, which the header does not name",
                       td_quote(cell.text).text, plan - table->plans + 1);
    if (!plan->node) return TD_OK;
    TD_TRY(td_work_progress(&records->arena->work, cell.text.size * plan->node->input_count, records->err));
    if (cell.has_doubled_quotes) TD_TRY(td_csv_unescape(&cell, records->arena, records->err));
    return td_read_csv_cell(records, plan->node, cell.text, table->csv.at == start, &place);
}

/* Reads the cells from `plan` on while they are usual, each with its separator. Returns the plan of the first other. */
static const td_csv_plan *read_usual_cells(csv_table *table, const td_csv_plan *plan) {
    const td_csv_plan *last = table->plans + table->column_count - 1;
    const char *at = table->csv.at, *end = table->quick_end, separator = table->csv.separator;
    if (at >= end) return plan;
    for (; plan <= last; plan++) {
        const char *stop = td_csv_read_usual_cell(plan, at, end, separator);
        if (!stop) break;
        at = stop + !plan->is_last;
    }
    table->csv.at = at;
    return plan;
}

/* Marks the columns as they were before the row, whose cells before `next` are read. */
static td_status mark_row_start(const csv_table *table, const td_csv_plan *next) {
    for (const td_csv_plan *plan = table->plans; plan < next; plan++) td_csv_count_cell(plan, -1);
    TD_TRY(td_records_mark(table->records));
    for (const td_csv_plan *plan = table->plans; plan < next; plan++) td_csv_count_cell(plan, 1);
    return TD_OK;
}

/* Refuses the row at the cursor if its quotes or its number of cells are wrong. */
static td_status check_row_form(const csv_table *table, td_csv csv, const td_place *record) {
    td_error *err = table->records->err;
    size_t count = 0;
    do {
        td_csv_cell cell;
        td_csv_fault fault = td_csv_read_cell(&csv, &cell);
        if (fault && count >= table->column_count) return td_csv_fail(&csv, fault, record, err);
        if (fault) {
            td_csv_fail(&csv, fault, &(td_place){record, table->plans[count].name}, err);
            return td_error_prefix(err, "column %s: ", td_quote(table->plans[count].name).text);
        }
    } while (++count <= TD_CSV_MOST_COLUMNS && td_csv_pass_separator(&csv));
    if (count == table->column_count) return TD_OK;
    td_error_set(err, TD_ERR_SHAPE, record, "the row has %s%zu cell%s, but the header has %zu",
                 count > TD_CSV_MOST_COLUMNS ? "at least " : "", count, count == 1 ? "" : "s", table->column_count);
    if (count < table->column_count)
        return td_error_append(err, "; it ends before column %s", td_quote(table->plans[count].name).text);
    return td_error_append(err, "; put a cell that holds the separator in quotes%s",
                           csv.separator == ',' ? ", and write a decimal comma as a point" : "");
}

/* Whether anything follows the row's first line. */
static bool spans_lines(const char *start, const char *end) {
    return td_trim(td_span(td_csv_find_cell_end(start, end, '\n'), end)).size > 0;
}

/* A value may be refused only because it slipped into the wrong column, so a fault in the row's form comes first. */
static td_status fail_row(csv_table *table, const char *start, const td_place *record, td_status status) {
    if (!td_is_refusal(status) && status != TD_ERR_TOO_LARGE) return status;
    td_records *records = table->records;
    td_error *err = records->err;
    table->csv.at = start;
    td_status form = check_row_form(table, table->csv, record);
    if (form == TD_OK && status == TD_ERR_TOO_LARGE) return status; /* no row's fault */
    td_csv_pass_row(&table->csv);
    bool skips = records->inputs->options.skips_bad_records;
    if (skips && form != TD_OK && spans_lines(start, table->csv.at)) {
        td_error_append(err, "; a stray quote may have joined this row to the next ones, so it cannot be set aside");
        return td_error_in_line(err, (size_t)td_line_at(records->inputs, start));
    }
    if (form == TD_ERR_TOO_LARGE) {
        if (!skips) return td_error_in_line(err, (size_t)td_line_at(records->inputs, start));
        err->code = TD_ERR_VALUE; /* a limit that only this row passes */
    }
    settle_floats(table);
    return td_records_reject(records, td_failure(err));
}

/* Keeps nothing from a fault in the row's form on, which the reading of its cells then finds. */
static td_status keep_cells(const csv_table *table, const td_place *record) {
    td_records *records = table->records;
    td_kept_field *fields;
    TD_TRY(td_start_kept_fields(records, &fields));
    const size_t count = records->inputs->options.kept_count;
    td_csv csv = table->csv;
    td_csv_cell cell;
    td_status status = TD_OK;
    for (size_t column = 0, found = 0; column < table->column_count && !td_csv_read_cell(&csv, &cell); column++) {
        for (size_t i = 0; i < count; i++) {
            const td_kept_column *kept = &table->header->kept[i];
            if (kept->column != column) continue;
            found++;
            td_csv_cell own = cell;
            if (own.has_doubled_quotes) TD_TRY(td_csv_unescape(&own, records->arena, records->err));
            if (!kept->below.size)
                fields[i] = (td_kept_field){own.text};
            else if (status == TD_OK) /* a bad record still has its other kept cells */
                status = td_keep_csv_member(records, own.text, kept->below,
                                            &(td_place){record, table->plans[column].name}, &fields[i]);
        }
        if (found == count || !td_csv_pass_separator(&csv)) break;
    }
    return status;
}

static td_status check_row_encoding(const csv_table *table) {
    td_csv row = table->csv;
    td_csv_pass_row(&row);
    return td_csv_check_utf8((td_csv){table->csv.at, table->csv.at, row.at}, table->records->arena,
                             table->records->err);
}

static td_status end_row(const csv_table *table, const td_place *record) {
    td_records *records = table->records;
    if (records->inputs->options.common_count) {
        for (const td_csv_plan *plan = table->plans; plan < table->plans + table->column_count; plan++)
            if (plan->node) records->nodes[plan->node->number].seen_in = records->scope;
        TD_TRY(td_read_common_fields(records, record));
    }
    return td_records_end_record(records);
}

static td_status read_row(csv_table *table) {
    td_records *records = table->records;
    const td_place record = td_records_place(records);
    const char *start = table->csv.at;
    const td_read_options *options = &records->inputs->options;
    TD_TRY(td_records_note_start(records, start));
    if (options->kept_count && keep_cells(table, &record) != TD_OK) {
        TD_TRY(td_records_mark(records));
        return fail_row(table, start, &record, td_failure(records->err));
    }
    const td_csv_plan *plan = table->plans, *end = plan + table->column_count;
    if (!table->has_bad_bytes) plan = read_usual_cells(table, plan);
    if (plan == end && !options->common_count) return td_records_end_record(records);

    /* Only now can the row be refused, so most rows need no marks. */
    if (options->skips_bad_records) TD_TRY(mark_row_start(table, plan));
    if (table->has_bad_bytes && check_row_encoding(table) != TD_OK)
        return fail_row(table, start, &record, td_failure(records->err));
    for (; plan < end; plan = read_usual_cells(table, plan + 1)) {
        td_status status = read_any_cell(table, plan, &record);
        if (status != TD_OK) return fail_row(table, start, &record, status);
        if (td_csv_pass_separator(&table->csv) == plan->is_last) return fail_row(table, start, &record, TD_ERR_SHAPE);
    }
    td_status status = end_row(table, &record);
    return status == TD_OK ? TD_OK : fail_row(table, start, &record, status);
}

/* Moves to the end of the line, if it is blank. */
static bool pass_blank(td_csv *csv) {
    const char *at = td_csv_skip_spaces(csv->at, csv->end);
    if (at < csv->end && !td_csv_is_line_end(*at)) return false;
    csv->at = at;
    return true;
}

/* pandas skips every blank line, and polars writes a last null as one too. */
td_csv_blank_lines td_csv_blank_lines_of(td_records *records, const td_csv_header *header) {
    if (header->count != 1) return (td_csv_blank_lines){0};
    const td_column *column = direct_column(records, header->columns[0].node, false);
    if (!column) return (td_csv_blank_lines){.are_records = true};
    if (column->input->csv == TD_PANDAS_CSV) return (td_csv_blank_lines){0};
    return (td_csv_blank_lines){true, column->input->csv == TD_POLARS_CSV, td_takes_text(column->input)};
}

static const char *end_of_last_record(const td_csv *csv, td_csv_blank_lines blanks) {
    const char *end = csv->end;
    if (!blanks.are_records || blanks.last_are_records) return end;
    while (end > csv->at && (td_csv_is_line_end(end[-1]) || (end[-1] == ' ' && !blanks.spaces_are_text))) end--;
    return end;
}

static td_status read_rows(csv_table *table) {
    TD_TRY(plan_columns(table));
    table->records->inputs->is_table = true;
    td_csv *csv = &table->csv;
    const char *last_line_feed = memrchr(csv->at, '\n', (size_t)(csv->end - csv->at));
    table->quick_end = last_line_feed ? last_line_feed + 1 : csv->at;
    const td_csv_blank_lines blanks = td_csv_blank_lines_of(table->records, table->header);
    for (const char *end = end_of_last_record(csv, blanks); csv->at < end;) {
        const char *start = csv->at;
        if (blanks.are_records || !pass_blank(csv)) TD_TRY(read_row(table));
        td_csv_pass_line_end(csv);
        uint64_t work = (uint64_t)(csv->at - start) + table->column_count * WORK_PER_CELL;
        TD_TRY(td_work_progress(&table->records->arena->work, work, table->records->err));
    }
    settle_floats(table);
    return TD_OK;
}

td_status td_read_csv_table(td_inputs *inputs, td_string text, char separator) {
    TD_TRY(td_work_charge(&inputs->arena->work, td_size_mul(text.size, WORK_PER_BYTE), inputs->err));
    td_csv csv;
    TD_TRY(td_csv_open(&csv, text, separator, inputs->err));
    TD_TRY(td_csv_check_utf8(csv, inputs->arena, inputs->err));
    td_records records;
    TD_TRY(td_records_start(&records, inputs, &td_place_records));
    inputs->text = td_span(csv.begin, csv.end);
    td_csv_header header;
    TD_TRY(td_read_csv_header(&records, &csv, &header));
    TD_TRY(read_rows(&(csv_table){&records, &header, .csv = csv}));
    TD_TRY(td_records_finish(&records));
    return td_require_input(inputs, records.list, "");
}

td_status td_read_csv_piece(td_records *records, const td_csv_header *header) {
    td_string text = records->inputs->text;
    td_csv csv = {text.bytes, text.bytes, text.bytes + text.size, header->separator, header->keeps_spaces};
    td_status encoding = td_csv_check_utf8(csv, records->arena, records->err);
    if (encoding != TD_ERR_MALFORMED) TD_TRY(encoding);
    return read_rows(&(csv_table){records, header, .has_bad_bytes = encoding != TD_OK, .csv = csv});
}

#include "core/io/csv/write.h"
#include "core/numbers/single.h"
#include "core/reply/record_walk.h"

/* Whether `name` is that of one of the column's numbered cells. */
static bool is_cell_of(td_string name, const td_csv_column *column) {
    td_string base = column->value->name;
    if (!column->is_numbered || name.size < base.size + 2 || memcmp(name.bytes, base.bytes, base.size) != 0)
        return false;
    td_string digits = td_span(name.bytes + base.size + 1, name.bytes + name.size);
    for (size_t i = 0; i < digits.size; i++)
        if (!td_is_digit(digits.bytes[i])) return false;
    uint64_t number;
    return name.bytes[base.size] == '_' && (*digits.bytes != '0' || digits.size == 1) &&
           td_parse_digits(digits, &number) && number < column->width;
}

static td_status write_plain_name(td_output *out, td_string name, const td_csv_column *columns, size_t count) {
    TD_TRY(td_work_progress(&out->arena->work, count, out->err));
    for (size_t i = 0; i < count; i++)
        if (is_cell_of(name, &columns[i]))
            return td_fail(out->err, TD_ERR_UNWRITABLE, NULL,
                           "the CSV would have two columns %s, since output %s has a numbered one for each value; "
                           "rename one, or ask for JSON Lines",
                           td_quote(name).text, td_quote(columns[i].value->name).text);
    td_csv_write_text(out, name);
    return TD_OK;
}

static td_status write_numbered_names(td_output *out, const td_csv_column *column) {
    td_string label = column->value->name;
    TD_NEW(char, name, label.size + strlen("_") + TD_NUMBER_ROOM, out->arena, out->err);
    char *number = stpcpy(mempcpy(name, label.bytes, label.size), "_");
    for (size_t i = 0; i < column->width && out->status == TD_OK; i++)
        td_csv_write_text(out, td_span(name, td_format_uint64(number, i)));
    return out->status;
}

static td_status write_header(td_output *out, const td_result *result, const td_csv_column *columns) {
    size_t start = td_output_size(out), count = result->outputs.count;
    for (size_t i = 0; i < result->kept.count; i++)
        TD_TRY(write_plain_name(out, result->kept.names[i], columns, count));
    for (size_t i = 0; i < count; i++)
        TD_TRY(columns[i].is_numbered ? write_numbered_names(out, &columns[i])
                                      : write_plain_name(out, columns[i].value->name, columns, count));
    if (result->lists_rejections) td_csv_write_text(out, td_str("error"));
    td_csv_end_row(out, start);
    return out->status;
}

static void write_kept_cells(td_output *out, const td_kept_fields *kept, int64_t record) {
    for (size_t i = 0; i < kept->count; i++) {
        td_kept_field field = td_kept_at(kept, record, i);
        if (td_kept_is_null(field))
            td_csv_write_nulls(out, 1);
        else
            td_csv_write_text(out, field.text);
    }
}

td_status td_write_csv_result(td_output *out, const td_result *result, td_layout layout) {
    (void)layout;
    out->spelling = result->spelling;
    TD_TRY(td_check_no_output_is_error(result, out->err));
    size_t count = result->outputs.count, width = 0;
    TD_NEW(td_csv_column, columns, count, out->arena, out->err);
    for (size_t i = 0; i < count; i++) {
        TD_TRY(td_csv_column_start(&columns[i], out, &result->outputs.items[i]));
        width += columns[i].width;
    }
    TD_TRY(write_header(out, result, columns));
    for (td_record_walk walk = {result}; walk.record < td_reply_record_count(result); walk.record++) {
        const td_rejection *rejection = td_take_rejection(&walk);
        size_t start = td_output_size(out);
        write_kept_cells(out, &result->kept, walk.record);
        if (rejection) {
            td_csv_write_nulls(out, width);
            td_csv_write_text(out, rejection->message);
        } else {
            for (size_t i = 0; i < count; i++)
                TD_TRY(td_csv_write_row(&columns[i], out, walk.record - (int64_t)walk.rejected));
            td_csv_write_nulls(out, result->lists_rejections);
        }
        td_csv_end_row(out, start);
        TD_TRY(out->status);
        TD_TRY(td_work_progress(&out->arena->work, TD_REPLY_RECORD_NS + width, out->err));
    }
    return TD_OK;
}

#include "core/reply/result.h"

#include "core/describe/failure.h"
#include "core/io/binary/npy.h"
#include "core/io/binary/safetensors.h"
#include "core/io/csv/write.h"
#include "core/io/flat.h"
#include "core/io/json/tensor_write.h"
#include "core/numbers/single.h"

enum { RECORD_NS = 16 };

void td_write_result_id(td_output *out, const td_result *result) {
    if (!result->id.bytes) return;
    td_output_text(out, "\"id\":");
    td_output_refer(out, result->id.bytes, result->id.size);
    td_output_text(out, ",");
}

static void write_fact(td_output *out, const char *lead, int64_t number) {
    if (number < 0) return;
    td_output_text(out, lead);
    td_output_integer(out, number);
}

/* As an error's body is. */
static void write_rejection(td_output *out, const td_rejection *rejection) {
    write_fact(out, "{\"record\":", rejection->record);
    td_output_text(out, ",\"error\":");
    td_json_write_string(out, rejection->message);
    td_output_text(out, ",\"code\":");
    td_json_write_string(out, td_str(td_failure_name(rejection->code)));
    td_output_text(out, ",\"at\":");
    td_json_write_string(out, rejection->at);
    write_fact(out, ",\"step\":", rejection->step);
    write_fact(out, ",\"line\":", rejection->line);
    td_output_text(out, "}");
}

void td_write_rejections(td_output *out, td_rejections rejections) {
    td_output_text(out, "[");
    for (size_t i = 0; i < rejections.count; i++) {
        if (i) td_output_text(out, ",");
        write_rejection(out, &rejections.items[i]);
    }
    td_output_text(out, "]");
}

/* Walks a reply's records, of which some have a row of the outputs, and the others a rejection. */
typedef struct {
    const td_result *result;
    int64_t record;
    size_t rejected; /* before it */
} record_walk;

/* The rejection of the current record, or NULL. Call it once for each. */
static const td_rejection *take_rejection(record_walk *walk) {
    td_rejections all = walk->result->rejections;
    return walk->rejected < all.count && all.items[walk->rejected].record == walk->record ? &all.items[walk->rejected++]
                                                                                          : NULL;
}

static td_status check_no_output_is_error(const td_result *result, td_error *err) {
    for (size_t i = 0; result->lists_rejections && i < result->outputs.count; i++)
        if (td_string_is(result->outputs.items[i].name, "error"))
            return td_fail(err, TD_ERR_UNWRITABLE, NULL,
                           "the output \"error\" would pass for a bad record's; rename it, or ask for tensors in JSON, "
                           "without layout=records");
    return TD_OK;
}

static void write_kept_members(td_output *out, const td_kept_fields *kept, int64_t record) {
    for (size_t i = 0; i < kept->count; i++) {
        td_kept_field field = td_kept_at(kept, record, i);
        td_json_write_string(out, kept->names[i]);
        td_output_text(out, ":");
        if (field.text.bytes && !field.is_json)
            td_json_write_string(out, field.text);
        else
            td_json_write_strictly(out, field.text.bytes ? field.text : td_str("null"));
        td_output_text(out, ",");
        if (out->status == TD_OK)
            out->status =
                td_work_progress(&out->arena->work, RECORD_NS + kept->names[i].size + field.text.size, out->err);
    }
}

/* An object for each record, with `ending` after it. */
static td_status write_objects(td_output *out, const td_result *result, char ending) {
    TD_TRY(check_no_output_is_error(result, out->err));
    td_row_writer *outputs;
    TD_TRY(td_member_writers_start(&outputs, out, result->outputs));
    for (record_walk walk = {result}; walk.record < td_reply_record_count(result); walk.record++) {
        const td_rejection *rejection = take_rejection(&walk);
        td_output_text(out, "{");
        write_kept_members(out, &result->kept, walk.record);
        if (rejection) {
            td_output_text(out, "\"error\":");
            write_rejection(out, rejection);
        } else {
            TD_TRY(td_write_next_members(outputs, result->outputs.count));
        }
        TD_TRY(out->status);
        if (out->at[-1] == ',') out->at--;
        td_output_copy(out, (const char[]){'}', ending}, 2);
        TD_TRY(td_work_progress(&out->arena->work, RECORD_NS, out->err));
    }
    return out->status;
}

static td_status write_json_records(td_output *out, const td_result *result) {
    td_output_text(out, "[");
    TD_TRY(write_objects(out, result, ','));
    if (out->at[-1] == ',') out->at--;
    td_output_text(out, "]");
    return out->status;
}

td_status td_write_json_lines_result(td_output *out, const td_result *result, td_layout layout) {
    (void)layout;
    out->spelling = result->spelling;
    return write_objects(out, result, '\n');
}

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
        if (!field.text.bytes || (field.is_json && td_string_is(field.text, "null")))
            td_csv_write_nulls(out, 1);
        else
            td_csv_write_text(out, field.text);
    }
}

td_status td_write_csv_result(td_output *out, const td_result *result, td_layout layout) {
    (void)layout;
    out->spelling = result->spelling;
    TD_TRY(check_no_output_is_error(result, out->err));
    size_t count = result->outputs.count, width = 0;
    TD_NEW(td_csv_column, columns, count, out->arena, out->err);
    for (size_t i = 0; i < count; i++) {
        TD_TRY(td_csv_column_start(&columns[i], out, &result->outputs.items[i]));
        width += columns[i].width;
    }
    TD_TRY(write_header(out, result, columns));
    for (record_walk walk = {result}; walk.record < td_reply_record_count(result); walk.record++) {
        const td_rejection *rejection = take_rejection(&walk);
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
        TD_TRY(td_work_progress(&out->arena->work, RECORD_NS + width, out->err));
    }
    return TD_OK;
}

td_status td_write_json_result(td_output *out, const td_result *result, td_layout layout) {
    out->spelling = result->spelling;
    td_output_text(out, "{");
    td_write_result_id(out, result);
    if (layout == TD_LAYOUT_RECORDS) {
        td_output_text(out, "\"records\":");
        TD_TRY(write_json_records(out, result));
        td_output_text(out, "}\n");
        return TD_OK;
    }
    td_output_text(out, "\"outputs\":{");
    for (size_t i = 0; i < result->outputs.count; i++) {
        const td_value *output = &result->outputs.items[i];
        if (i) td_output_text(out, ",");
        td_json_write_string(out, output->name);
        td_output_text(out, ":");
        TD_TRY(td_json_write_tensor(out, &output->tensor, layout == TD_LAYOUT_FLAT, output->name));
    }
    td_output_text(out, "}");
    if (result->lists_rejections) {
        td_output_text(out, ",\"rejected\":");
        td_write_rejections(out, result->rejections);
    }
    td_output_text(out, "}\n");
    return TD_OK;
}

td_status td_write_npy_result(td_output *out, const td_result *result, td_layout layout) {
    (void)layout;
    td_values outputs = result->outputs;
    if (outputs.count == 1 && !outputs.items->tensor.ragged) return td_npy_write(out, &outputs.items->tensor);
    td_phrase fault = outputs.count == 1 ? td_phrase_of("is ragged") : td_phrase_of("has %zu outputs", outputs.count);
    td_error_set(out->err, TD_ERR_UNWRITABLE, NULL, ".npy holds one dense tensor, but the result %s", fault.text);
    return td_error_advise(out->err, TD_ASK_FOR_NAMED_TENSORS);
}

td_status td_write_safetensors_result(td_output *out, const td_result *result, td_layout layout) {
    (void)layout;
    td_values outputs = result->outputs;
    TD_TRY(td_split_ragged_values(&outputs, out->arena, out->err));
    return td_safetensors_write(out, outputs, result->id);
}

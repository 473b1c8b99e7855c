#include "core/rows/json/forms.h"

#include "core/rows/json/cell.h"
#include "core/rows/json/columns.h"
#include "core/rows/json/kept.h"
#include "core/rows/json/record.h"

#include <inttypes.h>

const td_place td_place_bare_records = {.key = {"records", 7}, .implied = true, .holds_rows = true};

/* Also requires an input. `first` is at the first record, if there is one. */
static td_status finish_records(td_records *records, td_json first) {
    TD_TRY(td_records_finish(records));
    if (td_require_input(records->inputs, records->list, "") == TD_OK) return TD_OK;
    td_string holder;
    TD_TRY(td_find_fields_below(first, records->stored, &holder));
    if (!holder.bytes) return td_failure(records->err);
    return td_error_append(records->err, "; they are one level down, in %s: send that object, or declare \"from\"",
                           td_quote(holder).text);
}

/* The cursor starts at the record, so that wording a failure takes no longer for a late record. */
static td_status read_record(td_records *records, td_json *json, const td_place *place) {
    bool is_row = td_json_peek(json) == '[';
    td_json own = {json->at, json->at, json->end, json->arena, json->err, .escapes_bytes = json->escapes_bytes};
    td_status status = records->inputs->options.kept_count ? td_keep_json_record(records, own, place) : TD_OK;
    if (status == TD_OK) status = td_read_json_record(records, &own, place);
    json->at = own.at;
    if (is_row && status == TD_ERR_ARG)
        return td_error_append(json->err, "; rows as lists need their names: "
                                          "{\"dataframe_split\":{\"columns\":[...],\"data\":[[...],...]}}");
    return status == TD_OK ? td_records_end_record(records) : status;
}

/* In a document, broken syntax leaves no way to the next record. */
static td_status reject_item(td_records *records, td_json *json, const char *start, td_status status) {
    td_place place = td_records_place(records);
    status = td_pass_refused_json(json, start, &place, status);
    return td_is_syntax_error(json->err) ? status : td_records_reject(records, status);
}

static td_status visit_record(td_json *json, const td_place *item, void *context) {
    (void)item;
    td_records *records = context;
    const char *start = json->at;
    TD_TRY(td_records_begin_record(records, start));
    td_place place = td_records_place(records);
    td_status status = read_record(records, json, &place);
    return status == TD_OK ? TD_OK : reject_item(records, json, start, status);
}

td_status td_read_record_list(td_inputs *inputs, td_json *json, const td_place *list) {
    td_records records;
    TD_TRY(td_records_start(&records, inputs, list));
    td_json_peek(json);
    td_json first = *json;
    TD_TRY(td_json_array(json, list, visit_record, &records));
    first.at++;
    return list == &td_place_records ? td_records_finish(&records) : finish_records(&records, first);
}

td_status td_read_instances(td_inputs *inputs, td_json *json, const td_place *list) {
    td_json first = *json;
    bool is_list = td_json_peek(&first) == '[';
    first.at += is_list;
    char opener = td_json_peek(&first);
    if (!is_list || inputs->stored->input_count != 1 || opener == '{' || opener == ']')
        return td_read_record_list(inputs, json, list);
    return td_read_json_rows(inputs, json, list, inputs->stored->inputs);
}

/* The context keeps the character that all the values start with, or NUL once two differ. */
static td_status visit_opener(td_json *json, const td_place *place, void *context) {
    char *shared = context, opener = td_json_peek(json);
    *shared = (char)(place->index == 0 || opener == *shared ? opener : '\0');
    return td_json_skip(json, NULL);
}

/* A table's columns, with no "inputs" round them, look like one event whose fields are all lists, or all objects. */
static td_status advise_on_event(const td_records *records, td_json event, td_status status) {
    if (status != TD_ERR_SHAPE && status != TD_ERR_ARG) return status;
    char opener = '\0';
    TD_TRY(td_json_object(&event, NULL, visit_opener, &opener));
    bool is_nested = records->stored->paths.node_count > records->stored->input_count + 1;
    if (status == TD_ERR_SHAPE ? opener != '[' : opener != '{' || is_nested) return status;
    return td_error_append(event.err, "; this body is read as one record: send several as [{...},{...}], or columns as "
                                      "{\"inputs\":{\"NAME\":[...]}}");
}

td_status td_read_event(td_inputs *inputs, td_json *json) {
    td_records records;
    TD_TRY(td_records_start(&records, inputs, &td_place_bare_records));
    records.is_event = true;
    td_json start = *json;
    TD_TRY(td_records_begin_record(&records, start.at));
    td_place place = td_records_place(&records);
    td_status status = advise_on_event(&records, start, read_record(&records, json, &place));
    if (status != TD_OK) TD_TRY(reject_item(&records, json, start.at, status));
    return finish_records(&records, start);
}

/* A record with broken syntax is taken to end with its first line. */
static td_status reject_line(td_records *records, td_json *json, const char *start, td_status status) {
    const char *line_start = start;
    while (line_start > json->begin && (line_start[-1] == ' ' || line_start[-1] == '\t')) line_start--;
    td_json own = {line_start,  start,     json->end,
                   json->arena, json->err, (size_t)td_line_at(records->inputs, start) - 1};
    td_place place = td_records_place(records);
    status = td_pass_refused_json(&own, start, &place, status);
    json->at = own.at;
    if (td_is_syntax_error(json->err)) {
        const char *line_end = memchr(start, '\n', (size_t)(json->end - start));
        json->at = line_end ? line_end : json->end;
        /* A record that was cut short shows its fault only on the next line, which is not to blame. */
        if (records->inputs->options.skips_bad_records) {
            own = (td_json){line_start, start, json->at, json->arena, json->err, own.lines_before};
            if (records->inputs->options.kept_count) { /* it may have taken some from the next line */
                td_status kept = td_keep_json_record(records, own, &place);
                if (!td_is_refusal(kept)) TD_TRY(kept);
            }
            status = td_pass_refused_json(&own, start, &place, status);
        }
    }
    return td_records_reject(records, status);
}

td_status td_read_record_lines(td_inputs *inputs, td_json *json) {
    td_records records;
    TD_TRY(td_records_start(&records, inputs, &td_place_records));
    inputs->text = td_span(json->begin, json->end);
    td_json first = *json;
    for (td_json_peek(json); json->at < json->end; td_json_peek(json)) {
        const char *start = json->at;
        TD_TRY(td_records_begin_record(&records, start));
        td_place place = td_records_place(&records);
        td_status status = read_record(&records, json, &place);
        if (status != TD_OK) TD_TRY(reject_line(&records, json, start, status));
        TD_TRY(td_json_progress(json, start));
    }
    return finish_records(&records, first);
}

static const td_place frame_place = {.key = {"dataframe_split", 15}};
static const td_place columns_place = {&frame_place, {"columns", 7}},
                      data_place = {&frame_place, {"data", 4}, .holds_rows = true};

typedef struct {
    td_records records;
    td_buffer columns; /* of td_path_member; the node is NULL for one that is ignored */
    unsigned seen;
    td_json data; /* if it comes before the columns */
    int64_t cells;
    const td_kept_column *kept_columns;
    td_kept_field *kept; /* of the current row */
} split_frame;

enum { COLUMNS, DATA };

static int64_t column_count(const split_frame *frame) {
    return (int64_t)(frame->columns.size / sizeof(td_path_member));
}

static td_status visit_column(td_json *json, const td_place *place, void *context) {
    split_frame *frame = context;
    const td_path_node *root = frame->records.stored->paths.root;
    td_path_member column;
    bool is_number = td_is_digit(td_json_peek(json)); /* as pandas names columns that have no names */
    TD_TRY(is_number ? td_json_skip(json, &column.name) : td_json_string(json, place, &column.name));
    column.node = td_path_find(root, column.name);
    return td_buffer_append(&frame->columns, &column, sizeof column, json->arena, json->err);
}

static td_status find_kept_columns(split_frame *frame) {
    const td_inputs *inputs = frame->records.inputs;
    TD_NEW(td_kept_column, kept, inputs->options.kept_count, inputs->arena, inputs->err);
    frame->kept_columns = kept;
    for (size_t i = 0; i < inputs->options.kept_count; i++)
        TD_TRY(td_find_kept_column(inputs, inputs->options.kept_names[i], &columns_place,
                                   (const td_path_member *)frame->columns.bytes, (size_t)column_count(frame),
                                   &kept[i]));
    return TD_OK;
}

static td_status read_columns(td_json *json, split_frame *frame) {
    TD_TRY(td_json_array(json, &columns_place, visit_column, frame));
    TD_TRY(find_kept_columns(frame));
    const td_inputs *inputs = frame->records.inputs;
    return td_match_columns(inputs, inputs->stored->paths.root, &columns_place, (td_path_member *)frame->columns.bytes,
                            (size_t)column_count(frame), NULL);
}

static td_status visit_cell(td_json *json, const td_place *place, void *context) {
    split_frame *frame = context;
    if (frame->cells++ >= column_count(frame)) return td_json_skip(json, NULL);
    const td_path_member *column = (const td_path_member *)frame->columns.bytes + place->index;
    if (!column->node) return td_json_skip(json, NULL);
    td_status status = td_read_json_field(&frame->records, column->node, json, place);
    return td_is_refusal(status) ? td_error_prefix(json->err, "column %s: ", td_quote(column->name).text) : status;
}

static td_status visit_kept_cell(td_json *json, const td_place *place, void *context) {
    const split_frame *frame = context;
    for (size_t i = 0; i < frame->records.inputs->options.kept_count; i++)
        if (frame->kept_columns[i].column == (size_t)place->index)
            TD_TRY(td_keep_json_value(*json, place, frame->kept_columns[i].below, &frame->kept[i]));
    return td_json_skip(json, NULL);
}

static td_status keep_cells(td_json json, const td_place *place, split_frame *frame) {
    TD_TRY(td_start_kept_fields(&frame->records, &frame->kept));
    return td_json_array(&json, place, visit_kept_cell, frame);
}

static td_status read_row(td_json *json, const td_place *place, split_frame *frame) {
    if (frame->records.inputs->options.kept_count) TD_TRY(keep_cells(*json, place, frame));
    frame->cells = 0;
    TD_TRY(td_json_array(json, place, visit_cell, frame));
    if (frame->cells == column_count(frame)) return td_records_end_record(&frame->records);
    return td_fail(json->err, TD_ERR_SHAPE, place, "%s has %" PRId64 " values, but there are %" PRId64 " columns",
                   td_place_text(place).text, frame->cells, column_count(frame));
}

static td_status visit_row(td_json *json, const td_place *place, void *context) {
    split_frame *frame = context;
    const char *start = json->at;
    TD_TRY(td_records_begin_record(&frame->records, start));
    td_json own = {start, start, json->end, json->arena, json->err};
    td_status status = read_row(&own, place, frame);
    json->at = own.at;
    return status == TD_OK ? TD_OK : reject_item(&frame->records, json, start, status);
}

static td_status visit_frame_member(td_json *json, const td_place *place, void *context) {
    static const char *const keys[] = {"columns", "data", "index", NULL};
    split_frame *frame = context;
    int key;
    TD_TRY(td_json_key(place, keys, &frame->seen, &key, json->err));
    if (key == COLUMNS) return read_columns(json, frame);
    if (key == DATA && td_json_has_key(frame->seen, COLUMNS)) return td_json_array(json, &data_place, visit_row, frame);
    if (key == DATA) frame->data = *json;
    return td_json_skip(json, NULL);
}

td_status td_read_split_frame(td_inputs *inputs, td_json *json) {
    split_frame frame = {0};
    TD_TRY(td_records_start(&frame.records, inputs, &data_place));
    inputs->is_table = true;
    TD_TRY(td_json_object(json, &frame_place, visit_frame_member, &frame));
    if (!td_json_has_key(frame.seen, COLUMNS) || !td_json_has_key(frame.seen, DATA))
        return td_fail(json->err, TD_ERR_ARG, &frame_place, "dataframe_split needs \"columns\" and \"data\"");
    if (frame.data.at) TD_TRY(td_json_array(&frame.data, &data_place, visit_row, &frame));
    TD_TRY(td_records_finish(&frame.records));
    return td_require_input(inputs, &data_place, "; check the names in \"columns\"");
}

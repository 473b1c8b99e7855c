#include "core/rows/json_rows.h"

#include "core/io/flat.h"
#include "core/rows/column.h"

#include <inttypes.h>

static const td_place records_place = {.key = {"records", 7}};

static td_status read_list_row(td_json *json, const td_place *place, td_column *column) {
    td_literal list;
    TD_TRY(td_literal_scan(json, place, &list));
    if (list.offsets)
        return td_fail(json->err, TD_ERR_SHAPE, place, "the lists in %s differ in length; only its own length may vary",
                       td_place_text(place).text);
    void *room = td_column_add(column, list.count);
    if (!room) return td_failure(json->err);
    td_row_shape shape = td_row_shape_of(&list);
    TD_TRY(td_column_end_row(column, &shape, place));
    return td_literal_read(&list, place, column->input->type.dtype, TD_READ_DECLARED, room, json->arena, json->err);
}

/* A td_json_visit, whose context is a td_column. */
static td_status read_row(td_json *json, const td_place *place, void *context) {
    td_column *column = context;
    char first = td_json_peek(json);
    if (first == '[') return read_list_row(json, place, column);
    if (first == '{')
        return td_fail(json->err, TD_ERR_ARG, place, "%s is an object, where a number, string or list is due",
                       td_place_text(place).text);
    if (first == 'n' && column->input->fallback.is_row) {
        TD_TRY(td_json_skip(json, NULL));
        return td_column_add_gaps(column, 1, place);
    }
    void *element = td_column_add(column, 1);
    if (!element) return td_failure(json->err);
    TD_TRY(td_column_end_scalar(column, place));
    return td_json_read_element(json, place, column->input->type.dtype, TD_READ_DECLARED, element);
}

/* A column with no null is read as any tensor is, which is quicker. A null among lists is refused by that reader, so a
 * refusal too is read again, row by row. */
static td_status read_column(td_json *json, const td_place *place, const td_declaration *input, td_value *value) {
    td_json start = *json;
    td_status status = td_json_read_value(json, place, value);
    bool may_have_gaps = status == TD_OK ? value->bare->has & TD_HAS_NULL : td_is_refusal(status);
    if (!may_have_gaps) return status;

    *json = start;
    value->bare = NULL;
    td_column column;
    td_column_start(&column, input, json->arena, json->err);
    TD_TRY(td_json_array(json, place, read_row, &column));
    return td_column_finish(&column, &value->tensor);
}

td_status td_read_json_input(td_json *json, const td_place *place, void *context) {
    td_inputs *inputs = context;
    if (!inputs->stored) return td_json_append_value(json, place, &inputs->values);

    td_place owner = *place;
    if (place->key.bytes) owner.key = td_without_ragged_suffix(place->key);
    bool is_lengths = owner.key.size != place->key.size;
    int64_t position;
    TD_TRY(td_inputs_find(inputs, &owner, &position));
    if (position < 0) return td_json_skip(json, NULL);
    const td_declaration *input = &inputs->stored->inputs[position];

    td_value *value = td_inputs_add(inputs, place->key);
    if (!value) return td_failure(json->err);
    if (input->fallback.is_row && !is_lengths && td_json_peek(json) == '[')
        return read_column(json, place, input, value);
    return td_json_read_value(json, place, value);
}

typedef struct {
    td_inputs *inputs;
    td_column *columns; /* one for each declared input. Each is behind by the records that have lately lacked it. */
} record_reader;

/* Adds a gap for each record before `record` that lacked the field. */
static td_status catch_up(td_column *column, int64_t record) {
    if (column->rows == record) return TD_OK;
    td_place lacking = {&records_place, {0}, column->rows}, field = {&lacking, column->input->name, 0};
    if (column->input->fallback.is_row) return td_column_add_gaps(column, record - column->rows, &field);
    return td_fail(column->err, TD_ERR_ARG, &field,
                   "records[%" PRId64 "] has no field %s, and the pipeline gives it no default", column->rows,
                   column->input->name.bytes);
}

static td_status read_field(td_json *json, const td_place *place, void *context) {
    record_reader *reader = context;
    const td_stored *stored = reader->inputs->stored;
    /* Fields usually come in the declared order, which saves the look-up. */
    int64_t position = place->index;
    if ((size_t)position >= stored->input_count || !td_string_equal(stored->inputs[position].name, place->key))
        TD_TRY(td_inputs_find(reader->inputs, place, &position));
    if (position < 0) return td_json_skip(json, NULL);

    td_column *column = &reader->columns[position];
    int64_t record = place->parent->index;
    if (column->rows > record)
        return td_fail(json->err, TD_ERR_ARG, place, "%s is given twice", td_place_text(place).text);
    TD_TRY(catch_up(column, record));
    return read_row(json, place, column);
}

static td_status read_record(td_json *json, const td_place *place, void *context) {
    record_reader *reader = context;
    reader->inputs->record_count++;
    return td_json_object(json, place, read_field, reader);
}

td_status td_read_json_records(td_inputs *inputs, td_json *json) {
    const td_stored *stored = inputs->stored;
    TD_NEW(td_column, columns, stored->input_count, json->arena, json->err);
    for (size_t i = 0; i < stored->input_count; i++)
        td_column_start(&columns[i], &stored->inputs[i], json->arena, json->err);
    inputs->has_records = true;
    TD_TRY(td_json_array(json, &records_place, read_record, &(record_reader){inputs, columns}));

    for (td_column *column = columns; column < columns + stored->input_count; column++) {
        if (column->rows == 0) continue; /* no record has it, so it may be among the columns */
        TD_TRY(catch_up(column, inputs->record_count));
        td_value *value = td_inputs_add(inputs, column->input->name);
        if (!value) return td_failure(json->err);
        value->place = records_place;
        TD_TRY(td_column_finish(column, &value->tensor));
    }
    return TD_OK;
}

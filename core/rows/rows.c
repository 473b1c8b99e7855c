#include "core/rows/rows.h"

#include "core/base/names.h"
#include "core/io/flat.h"

#include <inttypes.h>

static const td_place records_place = {.key = {"records", 7}};

td_status td_find_declaration(const td_job *job, const td_place *place, const td_declaration **input) {
    const td_stored *stored = job->stored;
    int64_t position = place->key.bytes ? td_index_find(&stored->input_names, place->key) : place->index;
    bool declared = position >= 0 && (size_t)position < stored->input_count;
    *input = declared ? &stored->inputs[position] : NULL;
    if (declared || (place->key.bytes && stored->ignores_extra_fields)) return TD_OK;
    if (!place->key.bytes)
        return td_fail(job->err, TD_ERR_ARG, place, "pipeline %s has only %zu inputs", stored->name,
                       stored->input_count);
    td_hint hint = {.typed = place->key};
    for (size_t i = 0; i < stored->input_count; i++) td_hint_offer(&hint, stored->inputs[i].name);
    return td_fail(job->err, TD_ERR_ARG, place, "%s: pipeline %s has no input %s%s", td_place_text(place).text,
                   stored->name, td_quote(place->key).text, td_hint_text(&hint).text);
}

typedef struct {
    td_job *job;
    const td_declaration *input;
    td_buffer text;
    int64_t rows;
} column;

static td_status add_row(column *c, td_string row) {
    if (c->input->fallback_is_row && td_string_is(row, "null")) row = c->input->fallback;
    char *room = td_buffer_grow(&c->text, 1 + row.size, c->job->arena, c->job->err);
    if (!room) return td_failure(c->job->err);
    *room = c->rows++ ? ',' : '[';
    memcpy(room + 1, row.bytes, row.size);
    return TD_OK;
}

static td_status fill_up_to(column *c, int64_t rows) {
    const td_declaration *input = c->input;
    if (c->rows < rows && !input->fallback_is_row)
        return td_fail(c->job->err, TD_ERR_ARG, &(td_place){&(td_place){&records_place, {0}, c->rows}, input->name, 0},
                       "records[%" PRId64 "] has no field %s, and the pipeline gives it no default", c->rows,
                       input->name.bytes);
    if (c->rows < rows)
        TD_TRY(td_arena_foresee(c->job->arena, td_size_mul((uint64_t)(rows - c->rows), input->fallback.size + 1),
                                c->job->err));
    while (c->rows < rows) TD_TRY(add_row(c, input->fallback));
    return TD_OK;
}

static td_status finish(column *c, td_string field, td_value *value) {
    TD_TRY(td_buffer_append(&c->text, c->rows ? "]" : "[]", c->rows ? 1 : 2, c->job->arena, c->job->err));
    return td_value_from_json(value, td_buffer_text(&c->text), field, c->job->arena, c->job->err);
}

td_status td_default_value(td_job *job, const td_declaration *input, int64_t rows, td_value *value) {
    *value = (td_value){.name = input->name, .place = {&td_place_inputs, input->name, 0}};
    if (input->fallback.bytes && !input->fallback_is_row)
        return td_value_from_json(value, input->fallback, (td_string){0}, job->arena, job->err);
    column c = {.job = job, .input = input};
    TD_TRY(fill_up_to(&c, rows));
    return finish(&c, (td_string){0}, value);
}

static td_status visit_row(td_json *json, const td_place *place, void *context) {
    (void)place;
    td_string row;
    TD_TRY(td_json_skip(json, &row));
    return add_row(context, row);
}

td_status td_read_column(td_json *json, const td_place *place, void *context) {
    td_job *job = context;
    td_place owner = *place;
    if (place->key.bytes) owner.key = td_without_ragged_suffix(place->key);
    column c = {.job = job};
    TD_TRY(td_find_declaration(job, &owner, &c.input));
    if (!c.input) return td_json_skip(json, NULL);

    td_value *value = td_job_add_input(job, place->key);
    if (!value) return td_failure(job->err);
    bool may_have_defaults = c.input->fallback_is_row && owner.key.size == place->key.size && td_json_peek(json) == '[';
    td_json start = *json;
    td_status status = td_json_read_value(json, place, value);
    if (!may_have_defaults || (status == TD_OK ? !(value->bare->has & TD_HAS_NULL) : !td_is_refusal(status)))
        return status;
    *json = start;
    TD_TRY(td_json_array(json, place, visit_row, &c));
    return finish(&c, (td_string){0}, value);
}

typedef struct {
    td_job *job;
    column *columns;
} records;

static td_status visit_field(td_json *json, const td_place *place, void *context) {
    records *r = context;
    const td_stored *stored = r->job->stored;
    /* Fields usually come in the declared order, which saves the look-up. */
    size_t guess = (size_t)place->index;
    const td_declaration *input;
    if (guess < stored->input_count && td_string_equal(stored->inputs[guess].name, place->key))
        input = &stored->inputs[guess];
    else
        TD_TRY(td_find_declaration(r->job, place, &input));
    td_string row;
    TD_TRY(td_json_skip(json, &row));
    if (!input) return TD_OK;
    column *c = &r->columns[input - stored->inputs];
    if (c->rows > place->parent->index)
        return td_fail(json->err, TD_ERR_ARG, place, "%s is given twice", td_place_text(place).text);
    TD_TRY(fill_up_to(c, place->parent->index));
    return add_row(c, row);
}

static td_status visit_record(td_json *json, const td_place *place, void *context) {
    ((records *)context)->job->record_count++;
    return td_json_object(json, place, visit_field, context);
}

td_status td_read_records(td_job *job, td_json *json) {
    const td_stored *stored = job->stored;
    TD_NEW(column, columns, stored->input_count, job->arena, job->err);
    for (size_t i = 0; i < stored->input_count; i++) columns[i] = (column){.job = job, .input = &stored->inputs[i]};
    job->has_records = true;
    TD_TRY(td_json_array(json, &records_place, visit_record, &(records){job, columns}));
    for (column *c = columns; c < columns + stored->input_count; c++) {
        if (!c->rows) continue;
        TD_TRY(fill_up_to(c, job->record_count));
        td_value *value = td_job_add_input(job, c->input->name);
        if (!value) return td_failure(job->err);
        value->place = records_place;
        TD_TRY(finish(c, c->input->name, value));
    }
    return TD_OK;
}

#include "core/rows/arrow/kept.h"

#include "core/rows/arrow/spelled.h"

/* Only the structs, which a reader may use again for its next batch. */
static td_status copy_array(const struct ArrowArray *array, struct ArrowArray **result, td_arena *arena,
                            td_error *err) {
    TD_NEW(struct ArrowArray, copy, 1, arena, err);
    TD_NEW(const void *, buffers, (size_t)array->n_buffers, arena, err);
    TD_NEW(struct ArrowArray *, children, (size_t)array->n_children, arena, err);
    *copy = *array;
    copy->buffers = buffers;
    copy->children = children;
    *result = copy;
    for (int64_t i = 0; i < array->n_buffers; i++) buffers[i] = array->buffers[i];
    for (int64_t i = 0; i < array->n_children; i++) TD_TRY(copy_array(array->children[i], &children[i], arena, err));
    return array->dictionary ? copy_array(array->dictionary, &copy->dictionary, arena, err) : TD_OK;
}

/* A field is null where its struct is, whatever it holds there. `field` is a copy. */
static td_status add_struct_nulls(const td_inputs *inputs, const struct ArrowArray *holder, td_arrow_node field,
                                  td_string name) {
    if (!holder->null_count || strcmp(field.schema->format, "n") == 0) return TD_OK;
    if (strcmp(field.schema->format, "+r") == 0 || td_starts_with(td_str(field.schema->format), "+u"))
        return td_fail(inputs->err, TD_ERR_ARG, NULL,
                       "keep names %s, whose Arrow type cannot hold its struct's nulls; keep the struct",
                       td_quote(name).text);
    const size_t count = (size_t)holder->length;
    TD_TRY(td_work_charge(&inputs->arena->work, count, inputs->err));
    TD_NEW(uint8_t, valid, (count + 7) / 8, inputs->arena, inputs->err);
    const uint8_t *outer = holder->buffers[0], *own = field.array->buffers[0];
    for (size_t i = 0; i < (count + 7) / 8; i++) valid[i] = own ? outer[i] & own[i] : outer[i];
    field.array->buffers[0] = valid;
    field.array->null_count = 0;
    for (size_t i = 0; i < count; i++) field.array->null_count += !td_arrow_bit_at(valid, i);
    return TD_OK;
}

/* Copies the field of a struct that the rest of a kept name leads to. */
static td_status copy_field(const td_inputs *inputs, const struct ArrowSchema *schema, const struct ArrowArray *holder,
                            td_string name, td_string rest, td_arrow_node *field) {
    td_kept_column kept = {rest};
    TD_TRY(td_work_charge(&inputs->arena->work, (size_t)schema->n_children * TD_WORK_PER_NAME, inputs->err));
    for (int64_t i = 0; strcmp(schema->format, "+s") == 0 && i < schema->n_children; i++)
        if (schema->children[i]->name) td_kept_column_offer(&kept, (size_t)i, td_str(schema->children[i]->name));
    if (kept.matches != 1)
        return td_fail(inputs->err, TD_ERR_ARG, NULL, "keep names %s, but the table has %s of that name",
                       td_quote(name).text, kept.matches ? "two columns" : "no column");
    field->schema = schema->children[kept.column];
    const struct ArrowArray *child = holder->children[kept.column];
    if (child->length != holder->length)
        return td_arrow_fail_malformed(NULL, "its columns differ in length", inputs->err);
    if (kept.below.size)
        TD_TRY(copy_field(inputs, field->schema, child, name, kept.below, field));
    else
        TD_TRY(copy_array(child, &field->array, inputs->arena, inputs->err));
    return add_struct_nulls(inputs, holder, *field, name);
}

/* For a field from inside a struct, which becomes a column. */
static td_status rename_field(const td_inputs *inputs, td_arrow_node *field, td_string name) {
    TD_NEW(struct ArrowSchema, schema, 1, inputs->arena, inputs->err);
    TD_NEW(char, text, name.size + 1, inputs->arena, inputs->err);
    *schema = *field->schema;
    schema->name = memcpy(text, name.bytes, name.size);
    schema->flags |= ARROW_FLAG_NULLABLE;
    field->schema = schema;
    return TD_OK;
}

td_status td_keep_arrow_columns(td_inputs *inputs, const struct ArrowSchema *schema, const struct ArrowArray *batch) {
    for (size_t i = 0; i < inputs->options.kept_count; i++) {
        const td_string name = inputs->options.kept_names[i];
        td_arrow_node column;
        TD_TRY(copy_field(inputs, schema, batch, name, name, &column));
        if (!td_string_is(name, column.schema->name)) TD_TRY(rename_field(inputs, &column, name));
        TD_TRY(td_buffer_append(&inputs->kept_batches, &column, sizeof column, inputs->arena, inputs->err));
    }
    return TD_OK;
}

static td_status spell_column(td_arrow_node column, td_output *scratch, td_kept_field **fields) {
    const td_place place = td_place_key(NULL, column.schema->name);
    const size_t count = (size_t)column.array->length;
    const struct ArrowSchema schema = {.format = "+s", .n_children = 1, .children = &column.schema};
    const struct ArrowArray batch = {.length = column.array->length,
                                     .n_buffers = 1,
                                     .n_children = 1,
                                     .buffers = (const void *[]){NULL},
                                     .children = &column.array};
    td_cells rows, cells;
    TD_TRY(td_cells_of_batch(&schema, &batch, 0, count, &rows, scratch->arena, scratch->err));
    TD_TRY(td_cells_of_field(&rows, 0, &place, &cells));
    return td_spell_cells(&cells, scratch, fields);
}

td_status td_spell_kept_batches(td_kept_fields *kept, td_spelling spelling, td_arena *arena, td_error *err) {
    td_output scratch = {.arena = arena, .err = err, .spelling = spelling};
    size_t records = 0;
    for (size_t batch = 0; batch < td_kept_batch_count(kept); batch++)
        records += (size_t)td_kept_columns_of(kept, batch)->array->length;
    TD_NEW(td_kept_field, all, td_size_mul(records, kept->count), arena, err);
    kept->fields = all;
    for (size_t batch = 0; batch < td_kept_batch_count(kept); batch++) {
        const td_arrow_node *columns = td_kept_columns_of(kept, batch);
        const size_t rows = (size_t)columns->array->length;
        for (size_t i = 0; i < kept->count; i++) {
            td_kept_field *fields;
            TD_TRY(spell_column(columns[i], &scratch, &fields));
            for (size_t row = 0; row < rows; row++) all[row * kept->count + i] = fields[row];
        }
        all += rows * kept->count;
    }
    return TD_OK;
}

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

static td_status find_column(const struct ArrowSchema *schema, td_string name, int64_t *found, td_error *err) {
    size_t count = 0;
    for (int64_t i = 0; i < schema->n_children; i++) {
        if (!schema->children[i]->name || !td_string_is(name, schema->children[i]->name)) continue;
        *found = i;
        count++;
    }
    if (count == 1) return TD_OK;
    return td_fail(err, TD_ERR_ARG, NULL, "keep names %s, but the table has %s of that name", td_quote(name).text,
                   count ? "two columns" : "no column");
}

td_status td_keep_arrow_columns(td_inputs *inputs, const struct ArrowSchema *schema, const struct ArrowArray *batch) {
    for (size_t i = 0; i < inputs->options.kept_count; i++) {
        int64_t position = 0;
        TD_TRY(td_work_charge(&inputs->arena->work, (size_t)schema->n_children * TD_WORK_PER_NAME, inputs->err));
        TD_TRY(find_column(schema, inputs->options.kept_names[i], &position, inputs->err));
        td_arrow_node column = {schema->children[position]};
        if (batch->children[position]->length != batch->length)
            return td_arrow_fail_malformed(NULL, "its columns differ in length", inputs->err);
        TD_TRY(copy_array(batch->children[position], &column.array, inputs->arena, inputs->err));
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

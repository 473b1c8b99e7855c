#include "core/rows/table.h"

#include "core/rows/records.h"

static td_status give_to_readers(td_inputs *inputs, const td_path_node *node, const td_value *column) {
    for (size_t i = 0; i < node->reader_count; i++) {
        td_string name = inputs->stored->inputs[node->inputs[i]].name;
        td_value *input = td_inputs_add(inputs, name);
        if (!input) return td_failure(inputs->err);
        *input = *column;
        input->name = name;
    }
    return TD_OK;
}

static td_status read_column(td_inputs *inputs, const td_path_node *node, const td_value *column) {
    size_t item_readers = node->items ? node->items->reader_count : 0;
    if (node->input_count > node->reader_count + item_readers)
        return td_fail(inputs->err, TD_ERR_ARG, &column->place,
                       "inputs lie inside the cells of %s, so it must come as JSON", td_quote(column->name).text);
    TD_TRY(give_to_readers(inputs, node, column));
    return node->items ? give_to_readers(inputs, node->items, column) : TD_OK;
}

/* A flag for each node: whether the records have given an input that lies there. */
static td_status flag_given_fields(const td_inputs *inputs, bool **given) {
    const td_paths *paths = &inputs->stored->paths;
    bool *has_input;
    TD_TRY(td_inputs_flag_given(inputs, &has_input));
    TD_NEW(bool, flags, paths->node_count, inputs->arena, inputs->err);
    for (size_t i = 0; i < paths->root->member_count; i++) {
        const td_path_node *node = paths->root->members[i].node;
        for (size_t k = 0; k < node->input_count; k++) flags[node->number] |= has_input[node->inputs[k]];
    }
    *given = flags;
    return TD_OK;
}

td_status td_read_typed_columns(td_inputs *inputs, td_values columns) {
    const td_stored *stored = inputs->stored;
    inputs->is_table = true;
    TD_NEW(td_path_member, fields, columns.count, inputs->arena, inputs->err);
    for (size_t i = 0; i < columns.count; i++) {
        td_value *column = &columns.items[i];
        column->place = (td_place){.key = column->name};
        column->is_of_table = true;
        if (column->tensor.rank == 0)
            return td_fail(inputs->err, TD_ERR_SHAPE, &column->place, "column %s is a single value",
                           td_quote(column->name).text);
        if (!inputs->has_records) inputs->record_count = td_row_count(&column->tensor);
        inputs->has_records = true;
        fields[i] = (td_path_member){column->name, td_path_find(stored->paths.root, column->name)};
    }
    bool *given;
    TD_TRY(flag_given_fields(inputs, &given));
    TD_TRY(td_match_columns(inputs, stored->paths.root, NULL, fields, columns.count, given));
    for (size_t i = 0; i < columns.count; i++)
        if (fields[i].node) TD_TRY(read_column(inputs, fields[i].node, &columns.items[i]));
    inputs->has_input |= inputs->values.size > 0;
    return td_require_input(inputs, &td_place_records, "");
}

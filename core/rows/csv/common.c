#include "core/rows/csv/common.h"

#include "core/rows/csv/cell.h"

static td_status read_fields(td_records *records, const td_place *record, bool exactly_named) {
    const td_read_options *options = &records->inputs->options;
    const td_path_node *root = records->stored->paths.root;
    for (size_t i = 0; i < options->common_count; i++) {
        const td_common_field *field = &options->common_fields[i];
        const td_place place = {record, field->name};
        const td_path_node *node = td_path_find(root, field->name);
        if ((node != NULL) != exactly_named) continue;
        if (!node) TD_TRY(td_match_field(records->inputs, root, &place, td_is_in_scope, records, &node));
        if (node && !td_is_in_scope(records, node->number))
            TD_TRY(td_read_csv_cell(records, node, field->text.bytes ? field->text : td_str(""), !field->text.bytes,
                                    &place));
    }
    return TD_OK;
}

td_status td_read_common_fields(td_records *records, const td_place *record) {
    TD_TRY(read_fields(records, record, true));
    return read_fields(records, record, false);
}

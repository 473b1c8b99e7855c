/* Gives one cell of CSV to the inputs that read its column, by the full rules. */
#pragma once

#include "core/rows/records.h"

/* Whether a cell is the input's value as it stands, with its spaces and whatever it spells. */
static inline bool td_takes_text(const td_declaration *input) {
    return input->type.dtype == TD_STRING && !input->type.ragged && input->type.rank <= 1;
}

/* `is_blank` if nothing is written in the cell, not even quotes. */
td_status td_read_csv_cell(td_records *records, const td_path_node *node, td_string text, bool is_blank,
                           const td_place *place);

/* Takes the member `below` of the JSON object in a cell, unless the cell is a missing value. */
td_status td_keep_csv_member(const td_records *records, td_string text, td_string below, const td_place *place,
                             td_kept_field *kept);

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

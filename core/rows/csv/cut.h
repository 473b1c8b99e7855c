/* Finds where a row ends, without reading its cells. */
#pragma once

#include "core/rows/csv/cursor.h"

/* Moves from the start of a row to its line end, or to the text's end if a quote never closes. It ends a sound row
 * where td_csv_read_cell does, and takes what follows a closing quote as more of that cell. */
void td_csv_pass_row(td_csv *csv);

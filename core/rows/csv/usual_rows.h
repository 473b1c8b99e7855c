/* Counts rows 64 bytes at a time, for as long as the parity of the quotes tells where they end. */
#pragma once

#include "core/rows/csv/cursor.h"

/* Moves from the start of a row past the line feeds of at most `most` rows, none of them blank, and returns how many.
 * They end where td_csv_pass_row ends them. It may stop early, as it does at a stray quote, a lone CR, or a row that
 * starts with white space. Without `has_quoting`, a quote is like any other byte. */
int64_t td_csv_pass_usual_rows(td_csv *csv, int64_t most, bool has_quoting);

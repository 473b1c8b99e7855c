/* Counts rows 64 bytes at a time, for as long as the parity of the quotes tells where they end. */
#pragma once

#include "core/kernels/isa.h"
#include "core/rows/csv/cursor.h"

typedef struct {
    int64_t rows, lines;
} td_csv_passed;

typedef struct {
    td_csv_passed (*pass)(td_csv *csv, int64_t most, bool has_quoting);
} td_csv_row_counter;

extern const td_csv_row_counter *const td_csv_row_counter_by_isa[TD_ISA_COUNT];

/* Moves from the start of a row past the line feeds of at most `most` rows, none of them blank. They end where
 * td_csv_pass_row ends them. It may stop early, as it does at a stray quote, a lone CR, or a row that starts with white
 * space. Without `has_quoting`, a quote is like any other byte. */
static inline td_csv_passed td_csv_pass_usual_rows(td_csv *csv, int64_t most, bool has_quoting) {
    return td_csv_row_counter_by_isa[td_isa_selected()]->pass(csv, most, has_quoting);
}

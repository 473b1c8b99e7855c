/* Runs rows through packed trees, with whichever kernel is quicker for their number. */
#pragma once

#include "core/ops/model/scan_pack.h"
#include "core/ops/model/walk_pack.h"

/* Read only, so all threads share one. */
typedef struct {
    td_tree_tables tables;
    td_tree_layout layout;
    td_walk_pack walk;
    td_scan_pack scan;
} td_ensemble;

typedef struct {
    td_float_rows x; /* dense rows that are wide enough; or the values of sparse ones */
    /* Only for sparse rows: */
    const int64_t *offsets, *columns;
    double absent;
} td_tree_rows;

/* Checks the call's tables, and packs them in its arena. */
td_status td_ensemble_make(td_call *call, const td_ensemble **made);
td_status td_ensemble_charge(td_call *call, const td_ensemble *ensemble, size_t rows);
/* Adds the trees to the scores. */
td_status td_ensemble_predict(td_call *call, const td_ensemble *ensemble, const td_tree_rows *rows,
                              td_tree_results results);

/* The pass that lets a plan run in blocks of rows. It estimates what a record takes, from the steps' types. */
#pragma once

#include "core/pipeline/passes/plan.h"

td_status td_find_footprint(td_plan *plan, td_arena *arena, td_error *err);

/* The rows in each block of a batch; 0 if the batch had better run whole. `elements` is about how many one record has
 * in its widest input, which stands for the sizes that types leave open. */
int64_t td_block_rows(const td_footprint *footprint, int64_t records, double elements);

/* Runs single steps, for those in this folder that decide which steps run and when their results go. */
#pragma once

#include "core/pipeline/holding.h"
#include "core/pipeline/passes/plan.h"

typedef struct {
    td_tensor *tensors; /* by slot, as are the holdings */
    td_holding *holdings;
    uint64_t first_block; /* the serial from which blocks are the runner's to drop */
    td_arena *arena;
    td_error *err;
    bool is_in_blocks; /* its variables are only some of the batch's rows */
} td_runner;

/* Fills the step's slots. Afterwards, all that is left of the step is what they point to. */
td_status td_runner_step(const td_runner *runner, const td_action *action, uint64_t *misses);

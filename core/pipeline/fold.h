/* Runs a pipeline's steps of constants once, while it is compiled, and keeps only the results that its runs
 * will read. */
#pragma once

#include "core/pipeline/runner.h"

typedef struct {
    td_runner runner; /* with an arena of its own, so that it never drops what compiling has made */
    bool *kept;       /* for each slot, whether a step that is not folded reads it */
} td_folds;

/* The results take at most `memory` bytes, and last as long as `arena`. */
td_status td_folds_start(td_folds *folds, size_t slot_count, size_t memory, td_arena *arena, td_error *err);

/* Call it for every step in order. Sets step->folded if the step's results are now in runner.tensors. A step that would
 * take too long or too much memory is left to each run, under that run's limits. `last_use` has, for each slot, the
 * last step that makes or reads it, or SIZE_MAX if it is returned. */
td_status td_folds_offer(td_folds *folds, td_step *step, size_t number, const size_t *last_use);

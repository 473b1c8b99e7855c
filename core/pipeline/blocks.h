/* Runs a row-wise pipeline on a block of rows at a time, so that its intermediates stay in the cache and their memory
 * does not grow with the batch. The proof in records.h is why each record gets the same as in one run.
 *
 * Blocks settle a success, a record that fails alone, and a stop for time. Anything else, such as a limit or a refusal
 * of the batch as such, is left to a run of the whole batch, and so has that run's outcome and words. */
#pragma once

#include "core/pipeline/following.h"

/* As td_pipeline_sift, with a runner whose slots are all empty. It fills those of the outputs. If that is not to be,
 * it clears *is_settled, and the caller releases all that it has allocated. */
td_status td_run_in_blocks(const td_runner *runner, const td_pipeline *pipeline, const td_tensor *variables,
                           int64_t block_rows, td_sifter *sifter, uint64_t *misses, bool *is_settled);

/* The rows in each block; 0 if the batch runs whole. */
int64_t td_choose_block_rows(const td_pipeline *pipeline, const td_tensor *variables);

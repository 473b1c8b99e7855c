/* Runs a pipeline whose records do not depend on each other. */
#pragma once

#include "core/pipeline/pipeline.h"

/* As td_pipeline_run, where each input has `record_count` rows, and each output must. If a step refuses a value, the
 * error is that of the first record at fault, with its number in the message and in err->record. */
td_status td_run_row_wise(const td_pipeline *pipeline, const td_tensor *inputs, int64_t record_count,
                          td_values *outputs, uint64_t *misses, td_arena *arena, td_error *err);

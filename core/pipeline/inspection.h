/* A look at what one step reads and gives. */
#pragma once

#include "core/pipeline/pipeline.h"

typedef struct {
    td_pipeline prefix; /* the steps up to that one. Its outputs are the step's values that may be shown */
    td_values hidden;   /* the names of the others */
} td_inspection;

/* A folded step has no values to show. */
td_status td_inspect_step(td_inspection *inspection, const td_pipeline *pipeline, size_t step, td_arena *arena,
                          td_error *err);

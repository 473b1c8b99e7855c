/* A look at what one step reads and gives. */
#pragma once

#include "core/pipeline/pipeline.h"

typedef struct {
    td_pipeline prefix; /* the steps up to that one. Its outputs are the step's values that may be shown */
    td_values hidden;   /* the names of the others */
} td_inspection;

/* Without `reveals_constants`, it hides each constant and all that is computed from one, but for the pipeline's
 * outputs: `x - mean` gives the mean away to anyone who sends a zero. An arg that holds values or text counts as a
 * constant. A folded step has no values to show. */
td_status td_inspect_step(td_inspection *inspection, const td_pipeline *pipeline, size_t step, bool reveals_constants,
                          td_arena *arena, td_error *err);

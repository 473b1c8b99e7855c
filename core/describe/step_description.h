/* A stored pipeline's steps as JSON, and the values of one of them. */
#pragma once

#include "core/io/output.h"
#include "core/pipeline/inspection.h"

/* {"steps":[{"op","inputs","outputs"},...]}. Args may hold constants, and are hidden with them. */
void td_write_steps(td_output *out, const td_pipeline *pipeline);

/* {"values":[{"name","rows","row","tensor"},...],"hidden":[NAME,...]}, from the `values` that a run of the inspection
 * gave. One that depends on the request and has `row_count` rows is cut to `row`, and any other to its first rows. */
td_status td_write_step_values(td_output *out, const td_inspection *inspection, td_values values, int64_t row,
                               int64_t row_count);

/* A pipeline that gives only some of another's outputs. */
#pragma once

#include "core/pipeline/pipeline.h"

/* Makes `pipeline`, a copy, give those outputs, in the order of `labels`, and run only the steps that they need. A step
 * whose results nothing reads is there to check the inputs, so it stays. A label that is repeated counts once. */
td_status td_pipeline_narrow(td_pipeline *pipeline, const td_string *labels, size_t count, td_arena *arena,
                             td_error *err);

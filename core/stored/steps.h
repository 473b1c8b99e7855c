/* A pipeline's "steps" and "outputs", which a request and a file write alike. */
#pragma once

#include "core/json/cursor.h"
#include "core/pipeline/pipeline.h"

td_status td_json_read_steps(td_json *json, td_pipeline_source *source);
td_status td_json_read_outputs(td_json *json, td_pipeline_source *source);

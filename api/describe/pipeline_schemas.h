/* What a stored pipeline takes and gives, for OpenAPI. */
#pragma once

#include "api/describe/document.h"

/* Members of components.schemas that the pipeline's request body refers to, each followed by a comma. */
void td_write_pipeline_components(td_output *out, const td_stored *stored);
/* A Request Body Object, and the Response Object of a success. */
void td_write_pipeline_request(td_output *out, const td_stored *stored);
void td_write_pipeline_response(td_output *out, const td_stored *stored);

/* A stored pipeline as JSON. */
#pragma once

#include "api/describe/document.h"
#include "core/stored/stored.h"

json_t *td_describe_pipeline(const td_stored *stored);
/* The file's example, or one made from the declarations. */
json_t *td_pipeline_example(const td_stored *stored);
/* The extents of a type, with -1 for any size; its concatenated rows' if it is ragged. NULL if the rank is unknown. */
json_t *td_describe_shape(const td_tensor *type, bool sizes_known);

/* A stored pipeline as JSON. */
#pragma once

#include "api/describe/document.h"
#include "core/stored/stored.h"

void td_write_pipeline_description(td_output *out, const td_stored *stored);
/* Those of from, missing, item_default and unit that the input has, each after a comma and with `prefix` on its key. */
void td_write_reading_keys(td_output *out, const td_declaration *input, const char *prefix);
/* The file's example, or one made from the declarations. */
void td_write_pipeline_example(td_output *out, const td_stored *stored);
/* The extents of a type, with -1 for any size; its concatenated rows' if it is ragged. NULL if the rank is unknown. */
json_t *td_describe_shape(const td_tensor *type);
/* The same, but [B,-1,...] if it is ragged. */
json_t *td_describe_nested_shape(const td_tensor *type);

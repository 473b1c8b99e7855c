/* The safetensors format. */
#pragma once

#include "core/io/json/tensor_read.h"
#include "core/io/output.h"

/* Appends its tensors to `tensors`, a buffer of td_value, placed under `parent`. `metadata`, which may be NULL, visits
 * each member of __metadata__. */
td_status td_safetensors_read(td_string file, const td_place *parent, td_buffer *tensors, td_json_visit *metadata,
                              void *context, td_arena *arena, td_error *err);

/* Writes dense tensors, and `id`, which is JSON and may have NULL bytes, as metadata. */
td_status td_safetensors_write(td_output *out, td_values tensors, td_string id);

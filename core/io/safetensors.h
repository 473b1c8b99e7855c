/* Reading a safetensors file. */
#pragma once

#include "core/io/json/tensor_read.h"

/* Appends its tensors to `tensors`, a buffer of td_value, placed under `parent`. `metadata`, which may be NULL, visits
 * each member of __metadata__. */
td_status td_safetensors_read(td_string file, const td_place *parent, td_buffer *tensors, td_json_visit *metadata,
                              void *context, td_arena *arena, td_error *err);

/* The format has no magic number, but its first bytes can be nothing that JSON starts with. */
bool td_looks_like_safetensors(td_string file);

/* Reads one member of a pipeline's "constants": a JSON tensor, or {"file":...}. */
#pragma once

#include "core/io/json/tensor_read.h"
#include "core/stored/folder.h"

/* A file that it reads is appended to `files`, a buffer of td_named_file. With no `folder`, as in a
 * request, a file is refused. */
td_status td_constant_read(td_json *json, const td_place *place, const td_folder *folder, td_buffer *files,
                           td_value *constant);

/* Whether a file of this name could hold a constant. */
bool td_is_constant_file(td_string name);

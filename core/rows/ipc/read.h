/* Reads an Arrow IPC stream or file as a stored pipeline's records. */
#pragma once

#include "core/rows/inputs.h"

bool td_is_arrow_stream(td_string body);
bool td_is_arrow_file(td_string body);

/* Either form, by its first bytes. The inputs may point into the body. */
td_status td_read_ipc(td_inputs *inputs, td_string body);

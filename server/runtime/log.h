/* One JSON object a line, on standard error. Tensor values never go here. No call waits for the reader: past
 * 1 MiB of waiting lines, the next are dropped and counted. */
#pragma once

#include "server/runtime/outlet.h"

#include <jansson.h>

extern td_outlet td_standard_error;

/* Takes the reference to `fields`, which may be NULL. */
void td_log_fields(const char *level, const char *message, json_t *fields);
void td_log(const char *level, const char *format, ...) TD_PRINTF(2);

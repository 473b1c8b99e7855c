/* One JSON object a line, on standard error. Tensor values never go here. */
#pragma once

#include "core/base/error.h"

#include <jansson.h>

/* Takes the reference to `fields`, which may be NULL. */
void td_log_fields(const char *level, const char *message, json_t *fields);
void td_log(const char *level, const char *format, ...) TD_PRINTF(2);

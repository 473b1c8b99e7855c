/* Formats as Python's strptime reads them, in English whatever the locale, and with no backtracking. */
#pragma once

#include "core/op/op.h"
#include "core/ops/time/written_time.h"

typedef struct td_time_format td_time_format;

/* For `infer`: reads a text arg, or refuses one that td_read_formatted_time cannot follow. */
td_status td_read_time_format(td_call *call, size_t arg, const td_time_format **format);
/* `time` is zeroed. Takes time in proportion to the text, up to a small limit. */
td_time_outcome td_read_formatted_time(td_string text, const td_time_format *format, td_written_time *time);

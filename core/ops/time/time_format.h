/* Formats as Python's strptime reads them, in English whatever the locale, and with no backtracking. */
#pragma once

#include "core/op/op.h"
#include "core/ops/time/written_time.h"

/* Refuses a text arg that td_read_formatted_time cannot follow. */
td_status td_check_time_format(td_call *call, size_t arg);
/* `format` has been checked, and `time` is zeroed. Takes time in proportion to the text, up to a small limit. */
td_time_outcome td_read_formatted_time(td_string text, td_string format, td_written_time *time);

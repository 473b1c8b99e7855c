/* ISO 8601 text as a count of an input's "unit". */
#pragma once

#include "core/stored/declaration.h"

/* Reads a date, a timestamp such as 2025-03-04T05:06:07.5+01:00, or a duration such as -P1DT2.5S or, as pandas writes
 * it in CSV, -2 days +23:59:57.5. A timestamp with no offset is in UTC. The count is floored. False for any other text,
 * and for a count that int64 cannot hold. */
bool td_read_time_text(td_string text, td_time_unit unit, int64_t *count, td_time_sort *sort);

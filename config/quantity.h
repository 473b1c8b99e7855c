/* Counts, sizes and durations as a person types them. A failure's message is a clause to follow "NAME is
 * VALUE, but". */
#pragma once

#include "core/base/error.h"

typedef td_status td_quantity_parser(td_string text, uint64_t *value, td_error *err);

td_quantity_parser td_parse_count;
td_quantity_parser td_parse_size;         /* 65536, 64KiB, 1.5 GB; in bytes */
td_quantity_parser td_parse_milliseconds; /* 30, 0.25, 30s, 250ms; a bare number is seconds */

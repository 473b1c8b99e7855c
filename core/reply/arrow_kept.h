/* A field that was kept from JSON or CSV, as a column of an Arrow reply. */
#pragma once

#include "core/reply/arrow_result.h"

/* Its type is the first that holds every value exactly, of bool, int64, uint64 and float64; else it is their text. A
 * field that is null or absent is null. Fills a zeroed node; release it even after a failure. */
td_status td_write_kept_column(td_arrow_writer writer, const td_result *result, size_t position, td_arrow_node node);

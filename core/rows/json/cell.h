/* One JSON value as a row of a column, or as an item of its current row. */
#pragma once

#include "core/rows/column.h"

td_status td_read_json_row(td_column *column, td_json *json, const td_place *place);
td_status td_read_json_item(td_column *column, td_json *json, const td_place *place);

/* Passes the value at `start`, whose reading has failed with `status`, and gives the status to blame its record with.
 * A slip in the syntax is the real cause, if there is one. */
td_status td_pass_refused_json(td_json *json, const char *start, const td_place *place, td_status status);

/* A null that does not stand for the default: NaN for a float, and else an error. */
td_status td_read_json_null(td_column *column, td_json *json, const td_place *place);

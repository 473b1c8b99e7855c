/* One JSON value as a row of a column, or as an item of its current row. */
#pragma once

#include "core/rows/column.h"

td_status td_read_json_row(td_column *column, td_json *json, const td_place *place);
td_status td_read_json_item(td_column *column, td_json *json, const td_place *place);

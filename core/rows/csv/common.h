/* The fields that all of a text's records have in common, as a folder KEY=VALUE gives them. Each is read as a cell of
 * CSV, unless the record has its own. */
#pragma once

#include "core/rows/records.h"

/* Comes last in a record, whose own fields must have been seen in its scope. */
td_status td_read_common_fields(td_records *records, const td_place *record);

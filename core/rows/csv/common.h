/* The fields that all of a text's records have in common, as a folder KEY=VALUE gives them. Each is read as a cell of
 * CSV, unless the record has its own. */
#pragma once

#include "core/rows/records.h"

/* Comes last in a record, whose own fields must have been seen in its scope. */
td_status td_read_common_fields(td_records *records, const td_place *record);

/* NULL if there is none of that name. */
const td_common_field *td_find_common_field(const td_read_options *options, td_string name);

/* Adds the current record's kept fields. Each starts as the common field of its name, or else as absent. */
td_status td_start_kept_fields(td_records *records, td_kept_field **fields);

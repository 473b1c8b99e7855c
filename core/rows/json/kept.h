/* Finds the kept fields in JSON. None of these moves the caller's cursor. */
#pragma once

#include "core/rows/records.h"

/* Takes the value at the cursor as it is; or, if `below` is not empty, the member of that name that it may have. */
td_status td_keep_json_value(td_json json, const td_place *place, td_string below, td_kept_field *kept);

/* Adds the current record's kept fields, from the object at the cursor. After a fault, it has those before it. */
td_status td_keep_json_record(td_records *records, td_json json, const td_place *place);

/* If `place` names a kept field, or holds one, notes the list at the cursor as its column. */
td_status td_keep_json_column(td_inputs *inputs, td_json json, const td_place *place);

/* Walks a JSON record along the pipeline's paths, and gives each value to the columns that read it. */
#pragma once

#include "core/rows/records.h"

/* Reads the object at the cursor as the current record, which the caller then ends. */
td_status td_read_json_record(td_records *records, td_json *json, const td_place *place);
/* Reads the value at the cursor as one field of it, such as a cell of a table. */
td_status td_read_json_field(td_records *records, const td_path_node *node, td_json *json, const td_place *place);

/* For messages about records in the wrong place. Neither moves the cursor, and bad syntax only ends the search. */

/* Whether the value at the cursor is an object with a field that an input reads, or a list that starts with one. */
td_status td_holds_fields(td_json json, const td_stored *stored, bool *holds);
/* The key of such a value in the object at the cursor; NULL bytes if it has none. */
td_status td_find_fields_below(td_json json, const td_stored *stored, td_string *holder);

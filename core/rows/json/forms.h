/* The forms that records take in JSON. Each reads the value at the cursor, and adds the inputs that it has. */
#pragma once

#include "core/rows/records.h"

/* A list of objects, at `list`, which must last. Under "records", a list that has no input is no fault. */
td_status td_read_record_list(td_inputs *inputs, td_json *json, const td_place *list);
/* One object. */
td_status td_read_event(td_inputs *inputs, td_json *json);
/* Objects up to the end of the text, as in JSON Lines. */
td_status td_read_record_lines(td_inputs *inputs, td_json *json);
/* {"columns":[...],"data":[[...],...]} */
td_status td_read_split_frame(td_inputs *inputs, td_json *json);

/* Where a list of records is the whole body. */
extern const td_place td_place_bare_records;

/* TensorFlow Serving's rows: records or, for a pipeline with one input, that input's own rows. */
td_status td_read_instances(td_inputs *inputs, td_json *json, const td_place *list);

/* JSON inputs: whole tensors, and for a stored pipeline also records and columns with gaps. */
#pragma once

#include "core/rows/inputs.h"

/* Adds the input that `place` names or counts to. A td_json_visit, whose context is a td_inputs. */
td_status td_read_json_input(td_json *json, const td_place *place, void *context);

/* Adds an input for each field that the records have, and sets the record count. */
td_status td_read_json_records(td_inputs *inputs, td_json *json);

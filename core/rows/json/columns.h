/* What a JSON body has under "inputs": whole tensors, and for a stored pipeline also columns with missing rows. */
#pragma once

#include "core/rows/inputs.h"

/* Reads the object or the list at the cursor. */
td_status td_read_json_inputs(td_inputs *inputs, td_json *json);

/* Adds the input that `place` names or counts to. A td_json_visit, whose context is a td_inputs. */
td_status td_read_json_input(td_json *json, const td_place *place, void *context);

/* For "inputs" that gave no input: refuses them if the fields are a level further down, where they would be ignored. */
td_status td_check_inputs_level(td_json inputs, const td_stored *stored);

/* Adds the list at the cursor as an input, with a row for each item. */
td_status td_read_json_rows(td_inputs *inputs, td_json *json, const td_place *place, const td_declaration *input);

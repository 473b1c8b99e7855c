/* Matches what a body gave to a stored pipeline's declarations. */
#pragma once

#include "core/rows/inputs.h"

/* Fills a zeroed tensor for each declared input, taking defaults for the missing ones. If records were rejected,
 * td_drop_rejected must follow. */
td_status td_inputs_match(td_inputs *inputs, td_tensor *tensors);

/* A step's refusal names the step's own input, which says little to a caller who does not know the steps. */
#pragma once

#include "core/rows/inputs.h"

/* If `status` is a step's refusal of what comes from one input alone, adds that input as the caller has named it. */
td_status td_name_fault_origin(const td_inputs *inputs, td_status status);

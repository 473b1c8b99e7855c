/* Every operator of the registry, as JSON. */
#pragma once

#include "core/io/output.h"

/* {"ops":[...]} */
void td_write_op_list(td_output *out);

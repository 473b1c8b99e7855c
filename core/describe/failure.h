/* What a failure is called, the same in process as in the service. */
#pragma once

#include "core/base/error.h"

/* Such as "shape_mismatch". `status` is before TD_FIRST_CALLER_STATUS. NULL for what is no failure. */
const char *td_failure_name(td_status status);

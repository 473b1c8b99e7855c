/* What compiling a row-wise pipeline checks. Its variables have TD_RECORDS rows, and the steps' types show where those
 * go. Only what is certain is refused; the rest is left to each run. */
#pragma once

#include "core/pipeline/bind/step.h"

td_status td_check_step_keeps_records(td_step *step);
/* Then gives the output's type plain unknown sizes, as any other pipeline's has. */
td_status td_check_output_has_records(td_value *output, td_error *err);

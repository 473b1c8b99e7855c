/* What the engine says of its operators and its failures, the same in process as in the service. */
#pragma once

#include "core/io/output.h"

/* {"ops":[...]} */
void td_write_op_list(td_output *out);

typedef struct {
    unsigned status;  /* HTTP's */
    const char *code; /* NULL for what is no failure */
} td_problem;

/* For a status before TD_FIRST_CALLER_STATUS. */
td_problem td_problem_of(td_status status);

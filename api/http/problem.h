/* The one map from a failure to an HTTP status and an error body. */
#pragma once

#include "api/http/exchange.h"

typedef struct {
    unsigned status;
    const char *code;
} td_problem;

/* Indexed by td_status, from TD_OK to TD_ERR_INTERNAL. */
extern const td_problem td_problems[TD_DEFERRED];

void td_reply_problem(td_exchange *exchange, const td_error *err);
/* `code` is one of the two timeouts, and `activity` what the request was doing. */
void td_reply_timeout(td_exchange *exchange, td_status code, const char *activity);

/* A failure as a reply. */
#pragma once

#include "api/http/exchange.h"

/* An error's body and a newline, which the caller frees; NULL if there is no memory. */
char *td_problem_text(const td_error *err);

void td_reply_problem(td_exchange *exchange, const td_error *err);
/* `code` is one of the two timeouts, and `activity` what the request was doing. */
void td_reply_timeout(td_exchange *exchange, td_status code, const char *activity);

/* The calls that answer a request. */
#pragma once

#include "api/http/exchange.h"

/* Looks at the method, the path and the headers, before any body is read. On failure the reply is set. */
td_status td_admit(td_exchange *exchange);
/* Once the body is whole: finds the pipeline again if it was put aside, since a reload may have come between. */
td_status td_readmit(td_exchange *exchange, td_error *err);
/* Sets the reply of an admitted exchange; or leaves the exchange as it was and returns TD_DEFERRED, if the job is past
 * its arena's allowance. Then *work is the least that it needs. */
td_status td_answer(td_exchange *exchange, uint64_t *work);

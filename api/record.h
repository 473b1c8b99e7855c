/* Counts a request that has ended. */
#pragma once

#include "api/http/exchange.h"

typedef struct {
    unsigned status;
    uint64_t duration_ns, waited_ns, received, sent;
} td_outcome;

void td_metrics_record(const td_exchange *exchange, const td_outcome *outcome);
/* The operator or pipeline that an exchange ran, or "". */
const char *td_metrics_name_of(const td_exchange *exchange);

/* The one table of routes. */
#pragma once

#include "api/http/exchange.h"

/* Sets the exchange's route and name. */
td_status td_route_find(td_exchange *exchange, td_error *err);
/* Health checks, and the explorer's page, which is the same for everyone. */
bool td_route_is_open(const td_exchange *exchange);

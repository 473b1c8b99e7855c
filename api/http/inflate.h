/* Content-Encoding. */
#pragma once

#include "api/http/exchange.h"

/* The request's body, decompressed if need be, within the limit on bodies. */
td_status td_inflate_body(td_exchange *exchange, td_string *body, td_error *err);

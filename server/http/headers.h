/* Reads a request's headers and query out of libmicrohttpd. */
#pragma once

#include "server/http/connection.h"

typedef struct {
    uint64_t length; /* as declared */
    bool chunked, expects_continue;
} td_framing;

/* Sets the exchange's headers and the request's id. Refuses framing that a proxy might have read another way, all of
 * which libmicrohttpd lets through. */
td_status td_headers_read(td_connection *connection, const char *version, td_framing *framing, td_error *err);
td_status td_query_read(td_connection *connection, td_error *err);

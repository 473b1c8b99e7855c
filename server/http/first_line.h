/* What is done between a request's first line and its headers, so that libmicrohttpd 0.9.75 and 1.0 read the rest
 * alike, and within a connection's small memory.
 *
 * This goes beyond the library's documented interface, which gives no way to keep a query from it. It writes into the
 * daemon's copy of the head, and it and headers.c rely on that copy being one piece, in the order that it was sent.
 * So the server starts only with a version that is known to keep it so. */
#pragma once

#include "core/base/error.h"

#include <microhttpd.h>

enum {
    TD_CONNECTION_MEMORY = 36 << 10, /* for a head of 32 KiB and the reply's; all is cleared after each request */
    TD_STAND_IN_HEADERS = 2,         /* they come before the request's own */
};

/* `version` is as MHD_get_version gives it. Before widening the range, run tests/server/stress with the new library. */
td_status td_check_daemon_version(const char *version, td_error *err);

/* A query that the daemon has not seen: its first byte is overwritten with NUL. */
typedef struct {
    char *text;
    char first;
} td_hidden_query;

/* `target` is the daemon's own copy, as its URI callback is given it. */
td_hidden_query td_first_line_prepare(struct MHD_Connection *handle, const char *target);

/* Once the head is whole: gives the daemon the query's parameters, and checks that a reply's head will still fit. */
td_status td_first_line_finish(struct MHD_Connection *handle, td_hidden_query query, td_error *err);

/* Whether the request's head leaves the daemon room for a reply's head and `size` bytes more. */
bool td_head_leaves_room(struct MHD_Connection *handle, size_t size);

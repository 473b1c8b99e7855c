/* Requests made in process, with no socket. */
#pragma once

#include "api/answer.h"

typedef struct {
    const char *method; /* POST if NULL */
    const char *target; /* path and query, not percent-encoded */
    const char *headers[TD_HEADER_COUNT];
    td_string body;
    uint64_t allowance; /* of work on the first try; no limit if 0 */
} test_request;

typedef struct {
    unsigned status;
    const char *content_type;
    char *body; /* with a NUL after it; the caller frees it */
    size_t size;
    bool deferred;
} test_reply;

/* One for the whole program, with 16 MiB a request. */
td_service *test_service(void);

/* Also fails the test unless the request gives all its memory back. */
test_reply send_request(td_service *service, test_request request);

static inline td_string reply_text(test_reply reply) {
    return (td_string){reply.body, reply.size};
}

/* A copy to free, with " for each ', so that JSON in C needs no backslashes. */
char *double_quoted(const char *text);

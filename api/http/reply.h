/* A reply as it is to be sent. */
#pragma once

#include "core/io/output.h"

#define TD_JSON_TYPE "application/json"

typedef struct {
    const char *name;
    char value[320];
} td_reply_header;

enum { TD_MAX_REPLY_HEADERS = 2 };

typedef struct {
    unsigned status;
    td_status failure;
    const char *content_type;
    td_reply_header headers[TD_MAX_REPLY_HEADERS];
    size_t header_count;
    size_t admitted_headers; /* the first ones, which stay whatever the outcome */
    const td_string *segments;
    size_t segment_count, size;
    td_string whole; /* the one segment of a body that is not in the arena */
    /* If set, `whole` is only the first piece, and this gives each later one, then an empty one. A piece lasts until
     * the next call. `size` counts those given so far. */
    td_string (*next_piece)(void *source);
    void *source;
    char *problem; /* an error's body, which must not depend on the arena having room */
} td_reply;

void td_reply_add_header(td_reply *reply, const char *name, const char *format, ...) TD_PRINTF(3);
/* `text` outlasts the reply. */
void td_reply_constant(td_reply *reply, unsigned status, const char *content_type, td_string text);
/* Makes what was written the body of a 200. */
td_status td_reply_output(td_reply *reply, const char *content_type, td_output *out);

/* One request and its reply, with nothing of the HTTP library. */
#pragma once

#include "core/io/output.h"
#include "core/stored/set.h"

typedef enum {
    TD_HEADER_CONTENT_TYPE,
    TD_HEADER_CONTENT_ENCODING,
    TD_HEADER_ACCEPT,
    TD_HEADER_AUTHORIZATION,
    TD_HEADER_PIPELINE,
    TD_HEADER_INFERENCE_LENGTH,
    TD_HEADER_COUNT
} td_header;

extern const char *const td_header_names[TD_HEADER_COUNT];

typedef struct {
    td_string key, value;
} td_pair;

/* Views, which last as long as the exchange. The path and the query are already percent-decoded. */
typedef struct {
    td_string method, path;
    const td_pair *query;
    size_t query_count;
    td_string headers[TD_HEADER_COUNT]; /* NULL bytes if absent */
    td_string body;
} td_request;

/* Whether it is for the Open Inference Protocol. */
static inline bool td_is_protocol_request(const td_request *request) {
    return td_starts_with(request->path, "/v2");
}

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
    const td_string *parts;
    size_t part_count, size;
    td_string whole; /* the one part of a body that is not in the arena */
    char *problem;   /* an error's body, which must not depend on the arena having room */
} td_reply;

typedef struct td_service td_service;
typedef struct td_route td_route;

typedef struct {
    td_service *service;
    td_request request;
    td_reply reply;
    td_arena arena;
    const td_route *route;
    td_string name, version; /* from the path */
    int op;                  /* its position in td_ops once it is known, else -1 */
    bool has_steps;
    const td_stored *stored;
    td_pipeline_set *pipelines; /* held from first use until the reply has gone */
} td_exchange;

void td_exchange_init(td_exchange *exchange, td_service *service);
void td_exchange_release(td_exchange *exchange);

/* NULL if there are none. */
const td_pipeline_set *td_exchange_pipelines(td_exchange *exchange);

void td_reply_add_header(td_reply *reply, const char *name, const char *format, ...) TD_PRINTF(3);
/* `text` is static. */
void td_reply_constant(td_reply *reply, unsigned status, const char *content_type, td_string text);

td_output td_exchange_output(td_exchange *exchange, td_error *err);
/* Makes what was written the body of a 200. */
td_status td_reply_output(td_reply *reply, const char *content_type, td_output *out);

#define TD_JSON_TYPE "application/json"

/* A request as it has arrived, with nothing of the HTTP library. */
#pragma once

#include "api/service/status.h"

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

/* The value of `name` in a header such as `form-data; name="x"`, with no quotes but with its escapes; NULL bytes if it
 * is absent. */
td_string td_header_parameter(td_string header, const char *name);

/* One request, its reply, and what was learnt on the way from one to the other. */
#pragma once

#include "api/http/reply.h"
#include "api/http/request.h"
#include "api/service.h"

typedef struct td_exchange td_exchange;
typedef td_status td_handler(td_exchange *exchange, td_error *err);

typedef struct {
    const char *method, *path, *summary;
    td_handler *handle;
    td_handler *find;  /* resolves {name} */
    const char *body;  /* its name among OpenAPI's schemas, if the route has one that is described there */
    const char *reply; /* its name among OpenAPI's responses, if it is not a JSON object */
    bool is_open;      /* needs no token */
    bool is_probe;     /* constant work, so it never waits for the pool */
} td_route;

struct td_exchange {
    td_service *service;
    td_request request;
    td_reply reply;
    td_arena arena;
    const td_route *routes; /* all of them, for the handlers that list them; ends with {0} */
    const td_route *route;
    td_string name, version; /* from the path */
    int op;                  /* its position in td_ops once it is known, else -1 */
    bool has_steps;
    const td_stored *stored;
    td_catalog *catalog; /* held from first use until the reply has gone */
};

void td_exchange_init(td_exchange *exchange, td_service *service);
void td_exchange_release(td_exchange *exchange);

const td_pipeline_set *td_exchange_pipelines(td_exchange *exchange);

static inline td_output td_exchange_output(td_exchange *exchange, td_error *err) {
    return (td_output){.arena = &exchange->arena, .err = err};
}

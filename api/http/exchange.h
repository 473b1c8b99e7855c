/* One request, its reply, and what was learnt on the way from one to the other. */
#pragma once

#include "api/http/reply.h"
#include "api/http/request.h"
#include "api/service/service.h"

typedef struct td_exchange td_exchange;
typedef td_status td_handler(td_exchange *exchange, td_error *err);

typedef struct {
    const char *method, *path, *summary;
    td_handler *handle;
    td_handler *find;  /* resolves {name} */
    const char *body;  /* its name among OpenAPI's schemas, if the route has one that is described there */
    const char *reply; /* its name among OpenAPI's responses, if it is not a JSON object */
    bool is_open;      /* needs no token */
    bool is_probe;     /* constant work, so it never waits for the pool, and may use the service's reserve */
} td_route;

enum { TD_KEPT_NAME = 256 }; /* holds any pipeline's name, which is that of a file */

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
    td_catalog *catalog;            /* held from first use until the reply has gone, but not while a body arrives */
    bool put_aside;                 /* it was let go, so {name} is to be found again */
    char stored_name[TD_KEPT_NAME]; /* meanwhile, for the metrics */
};

void td_exchange_init(td_exchange *exchange, td_service *service);
void td_exchange_release(td_exchange *exchange);

const td_pipeline_set *td_exchange_pipelines(td_exchange *exchange);
/* Lets go of the catalog while a body arrives, or each stalled upload could keep an old one alive. */
void td_exchange_put_pipelines_aside(td_exchange *exchange);
/* For a request that ended before its body did: finds its pipeline again, so that it is counted under that name. */
void td_exchange_recall_pipeline(td_exchange *exchange);

static inline td_output td_exchange_output(td_exchange *exchange, td_error *err) {
    return (td_output){.arena = &exchange->arena, .err = err};
}

/* The one table of routes. */
#pragma once

#include "api/http/exchange.h"

typedef td_status td_handler(td_exchange *exchange, td_error *err);

struct td_route {
    const char *method, *path, *summary;
    td_handler *handle;
    td_handler *find;  /* resolves {name} */
    const char *reply; /* its name among OpenAPI's responses, if it is not a JSON object */
    bool is_open;      /* needs no token */
    bool is_probe;     /* constant work, so it never waits for the pool */
};

/* Ends with {0}. */
extern const td_route td_routes[];

/* Sets the exchange's route and name. */
td_status td_route_find(td_exchange *exchange, td_error *err);
/* Health checks, and the explorer's page, which is the same for everyone. */
bool td_route_is_open(const td_exchange *exchange);

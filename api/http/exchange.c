#include "api/http/exchange.h"

#include <stdlib.h>

void td_exchange_init(td_exchange *exchange, td_service *service) {
    *exchange = (td_exchange){.service = service,
                              .op = -1,
                              .request.body = td_str(""),
                              .arena = td_arena_make(&service->memory, service->limits.request_memory)};
}

void td_exchange_release(td_exchange *exchange) {
    td_arena_release(&exchange->arena);
    free(exchange->reply.problem);
    exchange->reply.problem = NULL;
    td_catalog_release(exchange->catalog);
    exchange->catalog = NULL;
}

const td_pipeline_set *td_exchange_pipelines(td_exchange *exchange) {
    if (!exchange->catalog) exchange->catalog = td_service_hold_catalog(exchange->service);
    return &exchange->catalog->set;
}

void td_exchange_put_pipelines_aside(td_exchange *exchange) {
    if (!exchange->catalog) return;
    if (exchange->stored)
        memcpy(exchange->stored_name, exchange->stored->name, strnlen(exchange->stored->name, TD_KEPT_NAME - 1));
    exchange->stored = NULL;
    td_catalog_release(exchange->catalog);
    exchange->catalog = NULL;
    exchange->put_aside = true;
}

void td_exchange_recall_pipeline(td_exchange *exchange) {
    if (!exchange->put_aside) return;
    exchange->stored = td_pipeline_set_find(td_exchange_pipelines(exchange), td_str(exchange->stored_name));
}

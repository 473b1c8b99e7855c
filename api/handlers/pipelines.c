#include "api/describe/pipeline_description.h"
#include "api/handlers/handlers.h"
#include "api/service.h"

td_status td_handle_pipeline_list(td_exchange *exchange, td_error *err) {
    const td_pipeline_set *set = td_exchange_pipelines(exchange);
    json_t *pipelines = json_array();
    for (size_t i = 0; i < set->count; i++) td_document_append(&pipelines, td_describe_pipeline(&set->items[i]));
    return td_reply_document(exchange, json_pack("{s:o}", "pipelines", pipelines), err);
}

td_status td_handle_pipeline_description(td_exchange *exchange, td_error *err) {
    return td_reply_document(exchange, td_describe_pipeline(exchange->stored), err);
}

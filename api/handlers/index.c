#include "api/document.h"
#include "api/handlers/handlers.h"

td_status td_handle_index(td_exchange *exchange, td_error *err) {
    json_t *routes = json_array();
    for (const td_route *route = td_routes; route->path; route++)
        td_document_append(&routes, json_pack("{s:s,s:s,s:s}", "method", route->method, "path", route->path, "summary",
                                              route->summary));
    return td_reply_document(
        exchange, json_pack("{s:s,s:s,s:o}", "name", "tensord", "version", TD_VERSION, "routes", routes), err);
}

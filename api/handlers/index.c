#include "api/describe/document.h"
#include "api/describe/embedded.h"
#include "api/handlers/handlers.h"

bool td_wants_page(const td_exchange *exchange) {
    td_string accept = exchange->request.headers[TD_HEADER_ACCEPT];
    return accept.bytes && memmem(accept.bytes, accept.size, "text/html", strlen("text/html"));
}

td_status td_handle_index(td_exchange *exchange, td_error *err) {
    td_reply_add_header(&exchange->reply, "Vary", "Accept");
    if (td_wants_page(exchange)) {
        td_reply_add_header(&exchange->reply, "Content-Security-Policy", "%s", td_explorer_policy);
        td_reply_constant(&exchange->reply, 200, "text/html; charset=utf-8", td_explorer_page);
        return TD_OK;
    }
    json_t *routes = json_array();
    for (const td_route *route = exchange->routes; route->path; route++)
        td_document_append(&routes, json_pack("{s:s,s:s,s:s}", "method", route->method, "path", route->path, "summary",
                                              route->summary));
    return td_reply_document(
        exchange, json_pack("{s:s,s:s,s:o}", "name", "tensord", "version", TD_VERSION, "routes", routes), err);
}

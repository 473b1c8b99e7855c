#include "api/handlers/handlers.h"
#include "api/service/service.h"

td_status td_handle_health(td_exchange *exchange, td_error *err) {
    (void)err;
    td_reply_constant(&exchange->reply, 200, TD_JSON_TYPE, td_str("{\"live\":true}\n"));
    return TD_OK;
}

td_status td_handle_ready(td_exchange *exchange, td_error *err) {
    if (atomic_load(&exchange->service->draining))
        return td_fail(err, TD_ERR_BUSY, NULL, "the server is shutting down");
    td_reply_constant(&exchange->reply, 200, TD_JSON_TYPE, td_str("{\"live\":true,\"ready\":true}\n"));
    return TD_OK;
}

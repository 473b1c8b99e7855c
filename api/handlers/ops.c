#include "api/describe/document.h"
#include "api/handlers/handlers.h"
#include "core/describe/op_description.h"
#include "core/describe/op_list.h"
#include "core/ops/registry.h"

static void write_list(td_output *out, const td_exchange *exchange) {
    (void)exchange;
    td_write_op_list(out);
}

td_status td_handle_op_list(td_exchange *exchange, td_error *err) {
    return td_reply_kept_document(exchange, TD_DOCUMENT_OPS, write_list, err);
}

td_status td_handle_op_description(td_exchange *exchange, td_error *err) {
    td_output out = td_exchange_output(exchange, err);
    td_write_op_description(&out, td_ops[exchange->op]);
    td_output_text(&out, "\n");
    return td_reply_output(&exchange->reply, TD_JSON_TYPE, &out);
}

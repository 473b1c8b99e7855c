#include "api/describe/op_description.h"
#include "api/handlers/handlers.h"
#include "core/op/registry.h"

static void write_list(td_output *out, const td_exchange *exchange) {
    (void)exchange;
    json_t *ops = json_array();
    for (size_t i = 0; i < td_op_count; i++) td_document_append(&ops, td_describe_op(td_ops[i]));
    td_document_write(out, json_pack("{s:o}", "ops", ops));
}

td_status td_handle_op_list(td_exchange *exchange, td_error *err) {
    return td_reply_kept_document(exchange, TD_DOCUMENT_OPS, write_list, err);
}

td_status td_handle_op_description(td_exchange *exchange, td_error *err) {
    return td_reply_document(exchange, td_describe_op(td_ops[exchange->op]), err);
}

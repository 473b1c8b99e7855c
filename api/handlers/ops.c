#include "api/describe/op_description.h"
#include "api/handlers/handlers.h"
#include "core/op/registry.h"

td_status td_handle_op_list(td_exchange *exchange, td_error *err) {
    json_t *ops = json_array();
    for (size_t i = 0; i < td_op_count; i++) td_document_append(&ops, td_describe_op(td_ops[i]));
    return td_reply_document(exchange, json_pack("{s:o}", "ops", ops), err);
}

td_status td_handle_op_description(td_exchange *exchange, td_error *err) {
    return td_reply_document(exchange, td_describe_op(td_ops[exchange->op]), err);
}

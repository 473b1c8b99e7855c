#include "api/describe/document.h"
#include "api/handlers/handlers.h"
#include "api/service/service.h"
#include "core/describe/pipeline_description.h"

static void write_list(td_output *out, const td_exchange *exchange) {
    const td_pipeline_set *set = &exchange->catalog->set;
    td_output_text(out, "{\"pipelines\":[");
    for (size_t i = 0; i < set->count && td_document_charge(out, TD_WORK_PER_ENTRY); i++) {
        if (i) td_output_text(out, ",");
        td_write_pipeline_description(out, &set->items[i]);
    }
    td_output_text(out, "]}");
}

td_status td_handle_pipeline_list(td_exchange *exchange, td_error *err) {
    return td_reply_kept_document(exchange, TD_DOCUMENT_PIPELINES, write_list, err);
}

td_status td_handle_pipeline_description(td_exchange *exchange, td_error *err) {
    td_output out = td_exchange_output(exchange, err);
    td_write_pipeline_description(&out, exchange->stored);
    td_output_text(&out, "\n");
    return td_reply_output(&exchange->reply, TD_JSON_TYPE, &out);
}

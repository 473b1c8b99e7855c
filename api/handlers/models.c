#include "api/handlers/models.h"

#include "api/service/service.h"
#include "core/base/names.h"
#include "core/ops/registry.h"

td_status td_find_op(td_exchange *exchange, td_error *err) {
    return td_op_find(exchange->name, NULL, &exchange->op, err);
}

td_status td_require_pipeline(const td_pipeline_set *set, td_string name, const td_stored **stored, td_error *err) {
    *stored = td_pipeline_set_find(set, name);
    if (*stored) return TD_OK;
    td_hint hint = td_pipeline_set_hint(set, name);
    return td_fail(err, TD_ERR_NOT_FOUND, NULL, "unknown pipeline %s%s", td_quote(name).text,
                   set->count ? td_hint_text(&hint).text : "; none is loaded: see --pipelines");
}

td_status td_find_pipeline(td_exchange *exchange, td_error *err) {
    TD_TRY(td_require_pipeline(td_exchange_pipelines(exchange), exchange->name, &exchange->stored, err));
    const td_stored *stored = exchange->stored;
    const char *header = td_header_names[TD_HEADER_PIPELINE];
    td_reply_add_header(&exchange->reply, header, "%s", stored->version);
    td_string pinned = exchange->request.headers[TD_HEADER_PIPELINE];
    if (!pinned.bytes || td_string_is(pinned, stored->version)) return TD_OK;
    return td_fail(err, TD_ERR_VERSION, NULL, "%s asks for version %s of %s, but this server has %s", header,
                   td_quote(pinned).text, stored->name, stored->version);
}

td_status td_find_model(td_exchange *exchange, td_error *err) {
    if (exchange->version.bytes && !td_string_is(exchange->version, "1"))
        return td_fail(err, TD_ERR_NOT_FOUND, NULL, "unknown version %s: every model has only version 1",
                       td_quote(exchange->version).text);
    if (td_string_is(exchange->request.headers[TD_HEADER_PIPELINE], "none")) return td_find_op(exchange, err);
    const td_pipeline_set *set = td_exchange_pipelines(exchange);
    exchange->op = -1;
    if (td_pipeline_set_find(set, exchange->name)) return td_find_pipeline(exchange, err);
    exchange->op = td_op_position(exchange->name);
    if (exchange->op >= 0) return TD_OK;
    td_hint hint = td_pipeline_set_hint(set, exchange->name);
    for (size_t i = 0; i < td_op_count; i++) td_hint_offer(&hint, td_str(td_ops[i]->name));
    return td_fail(err, TD_ERR_NOT_FOUND, NULL, "unknown model %s%s", td_quote(exchange->name).text,
                   td_hint_text(&hint).text);
}

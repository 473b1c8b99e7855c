#include "api/describe/document.h"

static int write_piece(const char *bytes, size_t size, void *out) {
    td_output_copy(out, bytes, size);
    return 0;
}

td_status td_reply_document(td_exchange *exchange, json_t *document, td_error *err) {
    td_output out = td_exchange_output(exchange, err);
    /* 15 digits print 0.1 as it was written. */
    int failed = json_dump_callback(document, write_piece, &out, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(document);
    if (failed) return td_fail(err, TD_ERR_BUSY, NULL, "the system has no memory for this reply; try again");
    td_output_text(&out, "\n");
    return td_reply_output(&exchange->reply, TD_JSON_TYPE, &out);
}

static void abandon(json_t **container) {
    json_decref(*container);
    *container = NULL;
}

void td_document_append(json_t **container, json_t *item) {
    if (json_array_append_new(*container, item)) abandon(container);
}

void td_document_set(json_t **container, const char *key, json_t *item) {
    if (json_object_set_new(*container, key, item)) abandon(container);
}

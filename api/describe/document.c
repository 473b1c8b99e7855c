#include "api/describe/document.h"

#include <stdlib.h>

static int write_piece(const char *bytes, size_t size, void *out) {
    td_output_copy(out, bytes, size);
    return 0;
}

static td_status fail_for_memory(td_error *err) {
    return td_fail(err, TD_ERR_BUSY, NULL, "the system has no memory for this reply; try again");
}

static void dump(td_output *out, json_t *value, size_t flags) {
    /* 15 digits print 0.1 as it was written. */
    flags |= JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(15);
    if (json_dump_callback(value, write_piece, out, flags) && out->status == TD_OK)
        out->status = fail_for_memory(out->err);
    json_decref(value);
}

void td_document_write(td_output *out, json_t *value) {
    dump(out, value, 0);
}

void td_document_write_members(td_output *out, json_t *object) {
    dump(out, object, JSON_EMBED);
}

td_status td_reply_document(td_exchange *exchange, json_t *document, td_error *err) {
    td_output out = td_exchange_output(exchange, err);
    td_document_write(&out, document);
    td_output_text(&out, "\n");
    return td_reply_output(&exchange->reply, TD_JSON_TYPE, &out);
}

/* It is written in the request's arena, whose limits therefore bound what is kept. */
static td_status write_and_keep(td_exchange *exchange, td_kept_document *kept, td_document_writer *write,
                                td_error *err) {
    td_arena mark = exchange->arena;
    td_output out = td_exchange_output(exchange, err);
    write(&out, exchange);
    td_output_text(&out, "\n");
    TD_TRY(td_output_finish(&out));
    char *bytes = malloc(td_output_size(&out));
    if (!bytes) return fail_for_memory(err);
    td_output_join(&out, bytes);
    kept->bytes = bytes;
    atomic_store(&kept->size, td_output_size(&out));
    td_arena_rewind(&exchange->arena, &mark);
    return TD_OK;
}

td_status td_reply_kept_document(td_exchange *exchange, td_document_kind kind, td_document_writer *write,
                                 td_error *err) {
    td_exchange_pipelines(exchange);
    td_kept_document *kept = &exchange->catalog->documents[kind];
    if (!atomic_load(&kept->size)) {
        /* Outgrows any allowance, since a loop may neither write it nor wait for the thread that does. */
        td_work *work = &exchange->arena.work;
        if (work->allowance != TD_UNLIMITED) TD_TRY(td_work_charge(work, work->allowance + 1, err));
        pthread_mutex_lock(&kept->writing);
        td_status status = atomic_load(&kept->size) ? TD_OK : write_and_keep(exchange, kept, write, err);
        pthread_mutex_unlock(&kept->writing);
        TD_TRY(status);
    }
    /* A copy is under the requests' limits, and needs the catalog no longer. */
    td_output out = td_exchange_output(exchange, err);
    td_output_copy(&out, kept->bytes, atomic_load(&kept->size));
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

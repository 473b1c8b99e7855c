#include "server/http/callbacks.h"

#include "api/answer.h"
#include "api/http/problem.h"
#include "api/routes.h"
#include "server/http/headers.h"
#include "server/http/linger.h"
#include "server/http/respond.h"

#include <stdlib.h>

enum {
    /* A refused body up to this size is read and dropped, which keeps the connection. */
    DISCARDED_BYTES = 64 << 10,
    /* A chunked body past this size moves once more, to room for the largest. */
    MOVED_BYTES = 1 << 20,
};

/* NULL if there is no memory, and the daemon then finds the socket closed. */
static td_connection *open_connection(td_loop *loop, struct MHD_Connection *handle) {
    int socket = MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    td_connection *connection = malloc(sizeof *connection);
    if (!connection) {
        shutdown(socket, SHUT_RDWR);
        return NULL;
    }
    *connection = (td_connection){.loop = loop, .handle = handle, .socket = socket, .since_ns = td_now_ns()};
    td_list_append(&loop->connections, &connection->node);
    atomic_fetch_add(&loop->load, 1);
    return connection;
}

static void close_connection(td_loop *loop, td_connection *connection) {
    td_connection_close_exchange(connection);
    td_list_remove(&connection->node);
    free(connection);
    atomic_fetch_sub(&loop->load, 1);
}

void td_http_on_connection(void *context, struct MHD_Connection *handle, void **slot,
                           enum MHD_ConnectionNotificationCode event) {
    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        *slot = open_connection(context, handle);
    else if (*slot)
        close_connection(context, *slot);
}

void *td_http_on_first_line(void *context, const char *uri, struct MHD_Connection *handle) {
    (void)context;
    td_connection *connection = MHD_get_connection_info(handle, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (!connection) return NULL;
    connection->path_has_nul = uri && memmem(uri, strcspn(uri, "?"), "%00", 3);
    connection->query = td_first_line_prepare(handle, uri);
    if (connection->phase == TD_IDLE) {
        connection->phase = TD_READING_HEADERS;
        connection->since_ns = td_now_ns();
        connection->saw_end_of_file = false;
    }
    return connection;
}

/* The reply is an error, and some of the body may be still to come. */
static enum MHD_Result refuse_upload(td_connection *connection) {
    td_arena_release(&connection->exchange.arena);
    if (connection->can_discard) return MHD_YES;
    td_respond_early(connection);
    td_linger(connection->loop, connection->socket);
    return MHD_NO;
}

/* Reads the headers, and from them how the body will arrive. */
static td_status read_head(td_connection *connection, const char *version, td_error *err) {
    td_framing framing = {0};
    td_status status = td_headers_read(connection, version, &framing, err);
    bool short_body_follows = !framing.chunked && !framing.expects_continue && framing.length <= DISCARDED_BYTES;
    connection->can_discard = status == TD_OK && short_body_follows;
    connection->chunked = framing.chunked;
    connection->body.expected = framing.length;
    TD_TRY(status);
    if (connection->path_has_nul) return td_fail(err, TD_ERR_NOT_FOUND, NULL, "unknown route: the path has %%00 in it");
    return TD_OK;
}

/* A body whose declared length could never fit is refused before any of it is read. */
static td_status check_declared_length(td_connection *connection, td_error *err) {
    td_exchange *exchange = &connection->exchange;
    TD_TRY(td_service_check_body(exchange->service, connection->body.expected, err));
    return td_arena_foresee(&exchange->arena, connection->body.expected, err);
}

static enum MHD_Result refuse_upload_for(td_connection *connection, td_error *cause) {
    td_reply_problem(&connection->exchange, cause);
    return refuse_upload(connection);
}

static enum MHD_Result begin(td_connection *connection, const char *path, const char *method, const char *version) {
    td_connection_open_exchange(connection);
    td_connection_set_target(connection, method, path);
    connection->phase = TD_UPLOADING;

    td_error err;
    if (read_head(connection, version, &err) != TD_OK) return refuse_upload_for(connection, &err);
    if (td_admit(&connection->exchange) != TD_OK) return refuse_upload(connection); /* it has set the reply */
    if (check_declared_length(connection, &err) != TD_OK) return refuse_upload_for(connection, &err);
    return MHD_YES;
}

/* Whether a body should go on arriving. When memory is short, those that have come furthest win; otherwise uploads
 * fill it together, and none has room to end or for its result. */
static td_status check_room(const td_connection *connection, td_error *err) {
    const td_arena *arena = &connection->exchange.arena;
    const td_memory *memory = arena->memory;
    size_t size = connection->chunked ? connection->received : connection->body.expected;
    size_t others = atomic_load_explicit(&memory->in_use, memory_order_relaxed) - arena->used;
    if (size <= TD_SMALL_REQUEST || others <= memory->limit / 4 * 3 + arena->used) return TD_OK;
    return td_fail(err, TD_ERR_BUSY, NULL, "other requests are using most of the %zu bytes of --max-memory; try again",
                   memory->limit);
}

static td_status keep_bytes(td_connection *connection, const char *bytes, size_t size, td_error *err) {
    td_exchange *exchange = &connection->exchange;
    if (connection->chunked && connection->received > MOVED_BYTES)
        connection->body.expected = exchange->service->limits.body_bytes;
    TD_TRY(td_service_check_body(exchange->service, connection->received, err));
    TD_TRY(check_room(connection, err));
    return td_buffer_append(&connection->body, bytes, size, &exchange->arena, err);
}

static enum MHD_Result receive(td_connection *connection, const char *bytes, size_t size) {
    connection->received += size;
    if (connection->exchange.reply.status) return MHD_YES; /* refused already, so the bytes are dropped */
    td_error err;
    if (keep_bytes(connection, bytes, size, &err) != TD_OK) return refuse_upload_for(connection, &err);
    return MHD_YES;
}

static void on_task_done(td_task *task) {
    td_loop_post_finished(td_connection_of(task)->loop, task);
}

/* The hop to the pool costs more than a small job, so every job that may be small is tried here first. */
static td_status answer(td_connection *connection, td_error *err) {
    td_exchange *exchange = &connection->exchange;
    td_server *server = connection->loop->server;
    exchange->request.body = td_buffer_text(&connection->body);
    TD_TRY(td_query_read(connection, err));
    exchange->arena.work.deadline_ns = td_connection_deadline(connection);
    /* Moving a byte is one unit of work, so --inline-bytes is the allowance as it stands: 1MiB is about 1 ms. */
    if (!exchange->route->is_probe) td_work_allow(&exchange->arena.work, server->config->inline_bytes);

    uint64_t work = exchange->arena.work.charged;
    if (work < exchange->arena.work.allowance && td_answer(exchange, &work) != TD_DEFERRED) return TD_OK;
    connection->task.done = on_task_done;
    TD_TRY(td_workers_submit(&server->workers, &connection->loop->uv, &connection->task, work, err));
    td_connection_suspend(connection);
    return TD_OK;
}

/* The daemon calls this once for the head, once for each piece of the body, once at its end, and once more if the
 * request went to the pool. */
enum MHD_Result td_http_on_request(void *context, struct MHD_Connection *handle, const char *path, const char *method,
                                   const char *version, const char *upload, size_t *upload_size, void **slot) {
    (void)context;
    (void)handle;
    td_connection *connection = *slot;
    if (!connection || connection->phase == TD_CLOSING) return MHD_NO;
    if (connection->phase == TD_READING_HEADERS) return begin(connection, path, method, version);
    if (*upload_size) {
        size_t size = *upload_size;
        *upload_size = 0;
        return receive(connection, upload, size);
    }
    if (connection->phase == TD_UPLOADING && !connection->exchange.reply.status) {
        td_error err;
        if (answer(connection, &err) != TD_OK) td_reply_problem(&connection->exchange, &err);
    }
    return connection->phase == TD_WORKING ? MHD_YES : td_respond(connection);
}

void td_http_on_completed(void *context, struct MHD_Connection *handle, void **slot,
                          enum MHD_RequestTerminationCode reason) {
    (void)context;
    (void)handle;
    td_connection *connection = *slot;
    if (!connection) return;
    td_connection_close_exchange(connection);
    bool kept = reason == MHD_REQUEST_TERMINATED_COMPLETED_OK && connection->phase != TD_CLOSING;
    connection->phase = kept ? TD_IDLE : TD_CLOSING;
    connection->since_ns = td_now_ns();
    connection->used = true;
}

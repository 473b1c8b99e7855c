#include "server/http/callbacks.h"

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

void td_http_on_connection(void *context, struct MHD_Connection *handle, void **slot,
                           enum MHD_ConnectionNotificationCode event) {
    td_loop *loop = context;
    td_connection *connection = *slot;
    if (event == MHD_CONNECTION_NOTIFY_STARTED) {
        int socket = MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        *slot = connection = malloc(sizeof *connection);
        if (!connection) {
            shutdown(socket, SHUT_RDWR);
            return;
        }
        *connection = (td_connection){.loop = loop, .handle = handle, .socket = socket, .since_ns = td_now_ns()};
        td_list_append(&loop->connections, &connection->node);
        atomic_fetch_add(&loop->load, 1);
    } else if (connection) {
        td_connection_close_exchange(connection);
        td_list_remove(&connection->node);
        free(connection);
        atomic_fetch_sub(&loop->load, 1);
    }
}

void *td_http_on_first_line(void *context, const char *uri, struct MHD_Connection *handle) {
    (void)context;
    td_connection *connection = MHD_get_connection_info(handle, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (!connection) return NULL;
    connection->path_has_nul = uri && memmem(uri, strcspn(uri, "?"), "%00", 3);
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

static enum MHD_Result begin(td_connection *connection, const char *path, const char *method, const char *version) {
    td_connection_open_exchange(connection);
    td_exchange *exchange = &connection->exchange;
    td_connection_set_target(connection, method, path);
    connection->phase = TD_UPLOADING;

    td_error err;
    td_framing framing = {0};
    td_status status = td_headers_read(connection, version, &framing, &err);
    connection->chunked = framing.chunked;
    connection->can_discard =
        status == TD_OK && !framing.chunked && !framing.expects_continue && framing.length <= DISCARDED_BYTES;
    connection->body.expected = framing.length;
    if (status == TD_OK && connection->path_has_nul)
        status = td_fail(&err, TD_ERR_NOT_FOUND, NULL, "unknown route: the path has %%00 in it");
    if (status == TD_OK && td_service_admit(exchange) != TD_OK) return refuse_upload(connection);
    if (status == TD_OK) status = td_service_check_body(exchange->service, framing.length, &err);
    if (status == TD_OK) status = td_arena_foresee(&exchange->arena, framing.length, &err);
    if (status == TD_OK) return MHD_YES;
    td_reply_problem(exchange, &err);
    return refuse_upload(connection);
}

static td_status check_room(const td_connection *connection, td_error *err) {
    const td_arena *arena = &connection->exchange.arena;
    size_t size = connection->chunked ? connection->received : connection->body.expected;
    if (td_memory_admits_upload(arena->memory, size, arena->used)) return TD_OK;
    return td_fail(err, TD_ERR_BUSY, NULL, "other requests are using most of the %zu bytes of --max-memory; try again",
                   arena->memory->limit);
}

static enum MHD_Result receive(td_connection *connection, const char *bytes, size_t size) {
    td_exchange *exchange = &connection->exchange;
    connection->received += size;
    if (exchange->reply.status) return MHD_YES;
    if (connection->chunked && connection->received > MOVED_BYTES)
        connection->body.expected = exchange->service->limits.body_bytes;
    td_error err;
    if (td_service_check_body(exchange->service, connection->received, &err) == TD_OK &&
        check_room(connection, &err) == TD_OK &&
        td_buffer_append(&connection->body, bytes, size, &exchange->arena, &err) == TD_OK)
        return MHD_YES;
    td_reply_problem(exchange, &err);
    return refuse_upload(connection);
}

static void on_task_done(td_task *task) {
    td_loop_post_finished(TD_ITEM(task, td_connection, task)->loop, task);
}

void td_http_resume(td_task *task) {
    td_connection *connection = TD_ITEM(task, td_connection, task);
    connection->phase = TD_ANSWERED;
    MHD_resume_connection(connection->handle);
}

/* The hop to the pool costs more than a small job, so every job that may be small is tried here first. */
static td_status answer(td_connection *connection, td_error *err) {
    td_exchange *exchange = &connection->exchange;
    td_server *server = connection->loop->server;
    exchange->request.body = td_buffer_text(&connection->body);
    TD_TRY(td_query_read(connection, err));
    exchange->arena.deadline_ns = td_connection_deadline(connection);
    if (!exchange->route->is_probe) exchange->arena.allowance = server->config->inline_bytes;

    uint64_t work = exchange->arena.work;
    if (work < exchange->arena.allowance && td_service_answer(exchange, &work) != TD_DEFERRED) return TD_OK;
    connection->task.done = on_task_done;
    TD_TRY(td_workers_submit(&server->workers, &connection->loop->uv, &connection->task, work, err));
    connection->phase = TD_WORKING;
    MHD_suspend_connection(connection->handle);
    return TD_OK;
}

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

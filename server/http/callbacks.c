#include "server/http/callbacks.h"

#include "api/answer.h"
#include "api/http/problem.h"
#include "api/routes.h"
#include "server/http/headers.h"
#include "server/http/linger.h"
#include "server/http/respond.h"
#include "server/http/tcp.h"
#include "server/http/upload.h"

#include <stdlib.h>
#include <strings.h>

/* A refused body up to this size is read and dropped, which keeps the connection. */
enum { DISCARDED_BYTES = 64 << 10 };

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

void td_http_on_connection(void *context, struct MHD_Connection *handle, void **state,
                           enum MHD_ConnectionNotificationCode event) {
    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        *state = open_connection(context, handle);
    else if (*state)
        close_connection(context, *state);
}

/* The size of the scheme and host in an absolute target (RFC 9112, 3.2.2), else 0. The daemon decodes escapes before we
 * see the path, so a host that has one is not taken for a host. */
static size_t origin_size(const char *target) {
    if (strncasecmp(target, "http://", strlen("http://")) != 0 &&
        strncasecmp(target, "https://", strlen("https://")) != 0)
        return 0;
    const char *host = strchr(target, '/') + 2, *end = host + strcspn(host, "/?%");
    return end == host || *end == '%' ? 0 : (size_t)(end - target);
}

void *td_http_on_first_line(void *context, const char *uri, struct MHD_Connection *handle) {
    (void)context;
    td_connection *connection = MHD_get_connection_info(handle, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (!connection) return NULL;
    connection->origin_size = uri && *uri != '/' ? origin_size(uri) : 0;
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
    connection->head_size =
        MHD_get_connection_info(connection->handle, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)->header_size;
    connection->may_send_interim = strcmp(version, MHD_HTTP_VERSION_1_0) != 0;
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
    path += strnlen(path, connection->origin_size);
    td_connection_set_target(connection, method, connection->origin_size && !*path ? "/" : path);
    connection->phase = TD_UPLOADING;

    td_error err;
    if (read_head(connection, version, &err) != TD_OK) return refuse_upload_for(connection, &err);
    td_status admitted = td_admit(&connection->exchange);
    if (connection->chunked || connection->body.expected) td_exchange_put_pipelines_aside(&connection->exchange);
    if (admitted != TD_OK) return refuse_upload(connection); /* td_admit has set the reply */
    if (check_declared_length(connection, &err) != TD_OK) return refuse_upload_for(connection, &err);
    return MHD_YES;
}

/* Leaves in *unread the bytes that the daemon is to offer again. */
static enum MHD_Result receive(td_connection *connection, const char *bytes, size_t *unread) {
    size_t size = *unread;
    bool refused = connection->exchange.reply.status != 0;
    if (!refused && td_upload_waits(connection, size)) return MHD_YES;
    *unread = 0;
    connection->received += size;
    if (refused) return MHD_YES; /* the bytes are dropped */
    td_error err;
    if (td_upload_keep(connection, bytes, size, &err) != TD_OK) return refuse_upload_for(connection, &err);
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
    TD_TRY(td_readmit(exchange, err));
    /* Probes take no parameters, and must answer when there is no memory to list any. */
    if (!exchange->route->is_probe) TD_TRY(td_query_read(connection, err));
    exchange->arena.work.deadline_ns = td_connection_deadline(connection);
    /* Moving a byte is one unit of work, so --inline-bytes is the allowance as it stands: 1MiB is about 1 ms. */
    if (!exchange->route->is_probe) td_work_allow(&exchange->arena.work, server->config->inline_bytes);

    uint64_t work = exchange->arena.work.charged;
    if (work < exchange->arena.work.allowance && td_answer(exchange, &work) != TD_DEFERRED) return TD_OK;
    connection->task.done = on_task_done;
    TD_TRY(td_workers_submit(&server->workers, &connection->loop->uv, &connection->task, work, err));
    td_connection_suspend(connection, TD_WORKING);
    return TD_OK;
}

/* The daemon calls this once for the head, once for each piece of the body, once at its end, and once more if the
 * request went to the pool. */
enum MHD_Result td_http_on_request(void *context, struct MHD_Connection *handle, const char *path, const char *method,
                                   const char *version, const char *upload, size_t *upload_size, void **state) {
    (void)context;
    (void)handle;
    td_connection *connection = *state;
    if (!connection || connection->phase == TD_CLOSING) return MHD_NO;
    if (connection->phase == TD_READING_HEADERS) return begin(connection, path, method, version);
    if (connection->phase == TD_IN_LINE) return MHD_YES;
    if (*upload_size) return receive(connection, upload, upload_size);
    if (connection->phase == TD_UPLOADING && !connection->exchange.reply.status) {
        td_error err;
        if (answer(connection, &err) != TD_OK) td_reply_problem(&connection->exchange, &err);
    }
    return connection->phase == TD_WORKING ? MHD_YES : td_respond(connection);
}

/* The daemon does not say how many bytes framed a body's chunks, so then all that it has read counts. */
static void count_consumed(td_connection *connection) {
    if (connection->chunked)
        connection->consumed = td_tcp_state_of(connection->socket).received;
    else
        connection->consumed += connection->head_size + connection->received;
    /* Nor does it tell of the line end that some clients send after a body, so one is allowed for. */
    if (connection->received) connection->consumed += strlen("\r\n");
}

void td_http_on_completed(void *context, struct MHD_Connection *handle, void **state,
                          enum MHD_RequestTerminationCode reason) {
    (void)context;
    (void)handle;
    td_connection *connection = *state;
    if (!connection) return;
    td_connection_close_exchange(connection);
    bool kept = reason == MHD_REQUEST_TERMINATED_COMPLETED_OK && connection->phase != TD_CLOSING;
    if (kept) count_consumed(connection);
    connection->phase = kept ? TD_IDLE : TD_CLOSING;
    connection->since_ns = td_now_ns();
    connection->used = true;
}

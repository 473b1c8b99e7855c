#include "server/http/connection.h"

#include "api/http/problem.h"
#include "api/record.h"
#include "server/runtime/log.h"

enum { PREFIX_DIGITS = 14, COUNTER_DIGITS = 10 };

/* The lowest `digits` hex digits of `value`. Every request pays for this, hence no snprintf. */
static void put_hex(char *out, uint64_t value, int digits) {
    for (int i = digits - 1; i >= 0; i--) {
        out[i] = "0123456789abcdef"[value % 16];
        value /= 16;
    }
}

/* The loop's random prefix, then its count of requests: unique with no lock between loops. */
static void make_request_id(td_loop *loop, char *id) {
    put_hex(id, loop->id_prefix, PREFIX_DIGITS);
    put_hex(id + PREFIX_DIGITS, loop->requests++, COUNTER_DIGITS);
    id[PREFIX_DIGITS + COUNTER_DIGITS] = '\0';
}

void td_connection_open_exchange(td_connection *connection) {
    if (connection->has_exchange) return;
    td_loop *loop = connection->loop;
    td_exchange_init(&connection->exchange, loop->server->service);
    connection->has_exchange = true;
    connection->task = (td_task){.exchange = &connection->exchange};
    connection->body = (td_buffer){0};
    connection->upload = (td_upload){0};
    connection->head_size = connection->received = 0;
    connection->method.text[0] = connection->path.text[0] = connection->traceparent[0] = '\0';
    make_request_id(loop, connection->request_id);
}

void td_connection_set_target(td_connection *connection, const char *method, const char *path) {
    connection->exchange.request.method = td_str(method);
    connection->exchange.request.path = td_str(path);
    if (!connection->loop->server->config->access_log) return;
    connection->method = td_phrase_of("%s", method);
    connection->path = td_phrase_of("%s", path);
}

void td_connection_suspend(td_connection *connection, td_phase phase) {
    connection->phase = phase;
    MHD_suspend_connection(connection->handle);
}

void td_connection_resume(td_connection *connection) {
    if (connection->phase == TD_IN_LINE) connection->upload.paced_ns = td_now_ns();
    connection->phase = connection->phase == TD_IN_LINE ? TD_UPLOADING : TD_ANSWERED;
    MHD_resume_connection(connection->handle);
}

/* With no query and no error message, as either may quote a tensor's values. */
static void log_access(const td_connection *connection, const td_outcome *outcome) {
    const td_exchange *exchange = &connection->exchange;
    td_log_fields("info", "request",
                  json_pack("{s:s,s:s*,s:s,s:s,s:s,s:i,s:s*,s:I,s:I,s:f,s:f}", "request_id", connection->request_id,
                            "traceparent", connection->traceparent[0] ? connection->traceparent : NULL, "method",
                            connection->method.text, "path", connection->path.text, "name",
                            td_metrics_name_of(exchange), "status", (int)outcome->status, "code",
                            td_problem_of(exchange->reply.failure).code, "request_bytes", (json_int_t)outcome->received,
                            "reply_bytes", (json_int_t)outcome->sent, "seconds", (double)outcome->duration_ns / 1e9,
                            "queue_seconds", (double)outcome->waited_ns / 1e9));
}

void td_connection_close_exchange(td_connection *connection) {
    if (!connection->has_exchange) return;
    connection->has_exchange = false;
    td_reply *reply = &connection->exchange.reply;
    bool client_left = !reply->status || atomic_load(&connection->task.abandoned);
    if (client_left) reply->failure = TD_OK; /* no refusal to count */
    td_exchange_recall_pipeline(&connection->exchange);
    td_outcome outcome = {
        .status = client_left ? TD_CLIENT_LEFT : reply->status,
        .duration_ns = td_now_ns() - connection->since_ns,
        .waited_ns = connection->task.waited_ns,
        .received = connection->received,
        .sent = reply->size,
    };
    td_metrics_record(&connection->exchange, &outcome);
    if (connection->loop->server->config->access_log) log_access(connection, &outcome);
    td_exchange_release(&connection->exchange);
    if (connection->upload.has_asked) td_turns_end(&connection->loop->server->turns, &connection->upload.turn, false);
}

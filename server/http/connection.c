#include "server/http/connection.h"

#include "api/http/problem.h"
#include "server/runtime/log.h"

static char *put_hex(char *at, uint64_t value, int digits) {
    while (digits--) *at++ = "0123456789abcdef"[value >> 4 * digits & 15];
    return at;
}

void td_connection_open_exchange(td_connection *connection) {
    if (connection->has_exchange) return;
    td_loop *loop = connection->loop;
    td_exchange_init(&connection->exchange, loop->server->service);
    connection->has_exchange = true;
    connection->task = (td_task){.exchange = &connection->exchange};
    connection->body = (td_buffer){0};
    connection->received = 0;
    connection->method.text[0] = connection->path.text[0] = '\0';
    *put_hex(put_hex(connection->request_id, loop->id_prefix, 14), loop->requests++, 10) = '\0';
}

void td_connection_set_target(td_connection *connection, const char *method, const char *path) {
    connection->exchange.request.method = td_str(method);
    connection->exchange.request.path = td_str(path);
    if (!connection->loop->server->config->access_log) return;
    connection->method = td_phrase_of("%s", method);
    connection->path = td_phrase_of("%s", path);
}

/* With no query and no error message, as either may quote a tensor's values. */
static void log_access(const td_connection *connection, const td_outcome *outcome) {
    const td_exchange *exchange = &connection->exchange;
    td_log_fields("info", "request",
                  json_pack("{s:s,s:s,s:s,s:s,s:i,s:s*,s:I,s:I,s:f,s:f}", "request_id", connection->request_id,
                            "method", connection->method.text, "path", connection->path.text, "name",
                            td_metrics_name_of(exchange), "status", (int)outcome->status, "code",
                            td_problems[exchange->reply.failure].code, "request_bytes", (json_int_t)outcome->received,
                            "reply_bytes", (json_int_t)outcome->sent, "seconds", (double)outcome->duration_ns / 1e9,
                            "queue_seconds", (double)outcome->waited_ns / 1e9));
}

void td_connection_close_exchange(td_connection *connection) {
    if (!connection->has_exchange) return;
    connection->has_exchange = false;
    const td_reply *reply = &connection->exchange.reply;
    td_outcome outcome = {reply->status ? reply->status : TD_CLIENT_LEFT, td_now_ns() - connection->since_ns,
                          connection->task.waited_ns, connection->received, reply->size};
    td_metrics_record(&connection->exchange, &outcome);
    if (connection->loop->server->config->access_log) log_access(connection, &outcome);
    td_exchange_release(&connection->exchange);
}

#include "server/connection.h"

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
    *put_hex(put_hex(connection->request_id, loop->id_prefix, 14), loop->requests++, 10) = '\0';
}

void td_connection_close_exchange(td_connection *connection) {
    if (!connection->has_exchange) return;
    connection->has_exchange = false;
    td_exchange_release(&connection->exchange);
}

#include "server/http/sweep.h"

#include "api/http/problem.h"
#include "server/http/respond.h"

#include <netinet/tcp.h>

#define MS 1000000ULL

enum {
    LONGEST_PERIOD_MS = 250,
    SHORTEST_PERIOD_MS = 10,
    KERNEL_TICKS_MS = 20,   /* the error in TCP's clock */
    LAST_REPLY_MS = 1000,   /* for a reply that was ready only at the deadline, such as a 504 */
    STOPPING_IDLE_MS = 100, /* a busy client's next request is answered, with Connection: close, and not cut off */
};

uint64_t td_sweep_period_ms(const td_config *config) {
    uint64_t shorter =
        config->idle_timeout_ms < config->request_timeout_ms ? config->idle_timeout_ms : config->request_timeout_ms;
    uint64_t period = shorter / 10;
    if (period > LONGEST_PERIOD_MS) return LONGEST_PERIOD_MS;
    if (period < SHORTEST_PERIOD_MS) return SHORTEST_PERIOD_MS;
    return period;
}

/* The daemon then finds the socket closed, and cleans up. */
static void drop(td_connection *connection) {
    connection->phase = TD_CLOSING;
    shutdown(connection->socket, SHUT_RDWR);
}

/* For a client that has closed its side. The first sweep to find nothing left to read only takes note, so that the
 * daemon gets one more turn with what it has read. */
static void drop_if_ended(td_connection *connection) {
    char next;
    bool ended = recv(connection->socket, &next, 1, MSG_PEEK | MSG_DONTWAIT) <= 0;
    if (ended && connection->saw_end_of_file) drop(connection);
    connection->saw_end_of_file = ended;
}

/* The daemon says nothing of a request until its first line is whole, so its first byte is learnt from TCP. */
static void notice_first_byte(td_connection *connection, const struct tcp_info *info, uint64_t now) {
    uint64_t last_byte = now - info->tcpi_last_data_recv * MS;
    bool data_since_idle = last_byte > connection->since_ns + KERNEL_TICKS_MS * MS;
    bool data_since_connecting = info->tcpi_ato != 0; /* the first segment with data sets this timer */
    if (data_since_idle || (!connection->used && data_since_connecting)) {
        connection->phase = TD_READING_HEADERS;
        connection->since_ns = last_byte;
    }
}

static void ask_tcp(td_connection *connection, uint64_t now) {
    struct tcp_info info = {0};
    socklen_t size = sizeof info;
    if (getsockopt(connection->socket, IPPROTO_TCP, TCP_INFO, &info, &size)) return;
    if (info.tcpi_state != TCP_ESTABLISHED) drop_if_ended(connection);
    if (connection->phase == TD_IDLE) notice_first_byte(connection, &info, now);
}

static void check_idle(td_connection *connection, uint64_t now) {
    const td_server *server = connection->loop->server;
    uint64_t idle_ms = atomic_load(&server->stopping) ? STOPPING_IDLE_MS : server->config->idle_timeout_ms;
    if (now > connection->since_ns + idle_ms * MS) drop(connection);
}

static void check_upload(td_connection *connection, uint64_t now) {
    if (now <= td_connection_deadline(connection)) return;
    td_connection_open_exchange(connection);
    if (!connection->exchange.reply.status)
        td_reply_timeout(&connection->exchange, TD_ERR_UPLOAD_TIMEOUT, "still arriving");
    td_respond_early(connection);
    drop(connection);
}

/* Only a task that still waits can be taken back; one that runs watches its own deadline. */
static void check_work(td_connection *connection, uint64_t now) {
    if (now <= td_connection_deadline(connection)) return;
    if (!td_workers_withdraw(&connection->loop->server->workers, &connection->task)) return;
    connection->task.waited_ns += now - connection->task.queued_ns;
    td_reply_timeout(&connection->exchange, TD_ERR_TIMEOUT, "waiting for a worker");
    td_connection_resume(connection);
}

static void check_download(td_connection *connection, uint64_t now) {
    if (now <= td_connection_deadline(connection) || now <= connection->replied_ns + LAST_REPLY_MS * MS) return;
    /* With a reset, or the kernel would go on feeding the slow reader. */
    setsockopt(connection->socket, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1}, sizeof(struct linger));
    drop(connection);
}

static void check(td_connection *connection, uint64_t now) {
    if (connection->phase <= TD_UPLOADING) ask_tcp(connection, now);
    switch (connection->phase) {
    case TD_IDLE: check_idle(connection, now); break;
    case TD_READING_HEADERS:
    case TD_UPLOADING: check_upload(connection, now); break;
    case TD_WORKING: check_work(connection, now); break;
    case TD_SENDING: check_download(connection, now); break;
    case TD_ANSWERED:
    case TD_CLOSING: break;
    }
}

void td_sweep(td_loop *loop) {
    uint64_t now = td_now_ns();
    /* A check never removes a connection from the list: only the daemon does, in a later run. */
    for (td_node *node = loop->connections.next; node != &loop->connections; node = node->next)
        check(TD_ITEM(node, td_connection, node), now);
}

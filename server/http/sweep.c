#include "server/http/sweep.h"

#include "api/http/problem.h"
#include "server/http/respond.h"
#include "server/http/tcp.h"
#include "server/http/upload.h"

#define MS 1000000ULL

enum {
    LONGEST_PERIOD_MS = 250,
    SHORTEST_PERIOD_MS = 10,
    KERNEL_TICKS_MS = 20,   /* the error in TCP's clock */
    SHORT_JOB_MS = 1000,    /* is left to end without asking whether its client is there, if no other job waits */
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
static void notice_first_byte(td_connection *connection, const td_tcp_state *tcp, uint64_t now) {
    uint64_t last_byte = now - tcp->silent_ms * MS;
    bool data_since_idle = last_byte > connection->since_ns + KERNEL_TICKS_MS * MS;
    if (connection->consumed > tcp->received) connection->consumed = tcp->received; /* line ends that never came */
    size_t stray_line_end = connection->used ? strlen("\r\n") : 0; /* may come before any request but the first */
    if (!data_since_idle && tcp->received <= connection->consumed + stray_line_end) return;
    connection->phase = TD_READING_HEADERS;
    if (last_byte > connection->since_ns) connection->since_ns = last_byte;
}

static void ask_tcp(td_connection *connection, uint64_t now) {
    td_tcp_state tcp = td_tcp_state_of(connection->socket);
    if (tcp.peer != TD_PEER_OPEN) drop_if_ended(connection);
    if (connection->phase == TD_IDLE && tcp.received) notice_first_byte(connection, &tcp, now);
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

/* Only a task that still waits can be taken back; one that runs watches its deadline and its `abandoned` flag. */
static bool withdraw(td_connection *connection, uint64_t now) {
    if (!td_workers_withdraw(&connection->loop->server->workers, &connection->task)) return false;
    connection->task.waited_ns += now - connection->task.queued_ns;
    return true;
}

/* A client that has closed answers any data with a reset, which a later sweep sees. One that has only shut its sending
 * side passes over an interim reply (RFC 9110, 15.2). */
static void ask_whether_client_reads(td_connection *connection, uint64_t now) {
    static const char interim[] = "HTTP/1.1 100 Continue\r\n\r\n";
    bool is_short = now < connection->since_ns + SHORT_JOB_MS * MS;
    if (!connection->may_send_interim || (is_short && !td_workers_waiting(&connection->loop->server->workers))) return;
    if (td_tcp_unacknowledged(connection->socket)) return; /* those bytes ask already, and ours might not fit whole */
    connection->may_send_interim = false;
    send(connection->socket, interim, strlen(interim), MSG_NOSIGNAL | MSG_DONTWAIT);
}

static void check_work(td_connection *connection, uint64_t now) {
    td_peer peer = td_tcp_state_of(connection->socket).peer;
    if (peer != TD_PEER_OPEN && withdraw(connection, now)) {
        atomic_store(&connection->task.abandoned, true);
        td_error err;
        td_error_set(&err, TD_ERR_BUSY, NULL,
                     "the client closed its side while the request waited for a worker; keep it open until the reply");
        td_reply_problem(&connection->exchange, &err);
        td_connection_resume(connection);
    } else if (now > td_connection_deadline(connection) && withdraw(connection, now)) {
        td_reply_timeout(&connection->exchange, TD_ERR_TIMEOUT, "waiting for a worker");
        td_connection_resume(connection);
    } else if (peer == TD_PEER_GONE) {
        atomic_store(&connection->task.abandoned, true);
    } else if (peer == TD_PEER_DONE_SENDING) {
        ask_whether_client_reads(connection, now);
    }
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
    case TD_IN_LINE:
    case TD_ANSWERED:
    case TD_CLOSING: break;
    }
    if (connection->has_exchange && connection->upload.has_asked) td_upload_check_turn(connection, now);
}

void td_sweep(td_loop *loop) {
    uint64_t now = td_now_ns();
    /* A check never removes a connection from the list: only the daemon does, in a later run. */
    for (td_node *node = loop->connections.next; node != &loop->connections; node = node->next)
        check(TD_ITEM(node, td_connection, node), now);
}

#include "server/http/upload.h"

#include "server/http/tcp.h"

#define MS 1000000ULL

enum {
    MOVED_BYTES = 1 << 20,  /* a chunked body past this size moves once more, to room for the largest */
    FIRST_BYTES = 4 << 10,  /* need no turn, so that a head with hardly any body never stands in line */
    CHUNKED_TURNS = 4,      /* at once, as their sizes are not known */
    PACE_CHECK_MS = 200,    /* the shortest time over which a pace is judged */
    SLOWEST_BODY_MS = 4000, /* the pace that keeps a turn brings a whole body in this time */
    BACKLOG_BYTES = 16 << 10,
};

static bool is_large(const td_connection *connection, uint64_t received) {
    return (connection->chunked ? received : connection->body.expected) > TD_SMALL_REQUEST;
}

static void on_turn(td_turn *turn) {
    td_connection *connection = TD_ITEM(turn, td_connection, upload.turn);
    td_loop_post_finished(connection->loop, &connection->task);
}

bool td_upload_waits(td_connection *connection, size_t size) {
    td_upload *upload = &connection->upload;
    uint64_t received = connection->received + size;
    if (upload->has_asked || received <= FIRST_BYTES || !is_large(connection, received)) return false;

    td_turns *turns = &connection->loop->server->turns;
    *upload = (td_upload){.turn.wake = on_turn, .has_asked = true, .paced_ns = td_now_ns()};
    uint64_t body_size = connection->chunked ? turns->room / CHUNKED_TURNS : connection->body.expected;
    if (td_turns_ask(turns, &upload->turn, body_size)) return false;
    td_connection_suspend(connection, TD_IN_LINE);
    return true;
}

/* Turns do not cover slow uploads, nor large results. If those make memory short, the uploads that have come furthest
 * win. */
static td_status check_room(const td_connection *connection, td_error *err) {
    const td_arena *arena = &connection->exchange.arena;
    const td_memory *memory = arena->memory;
    size_t others = atomic_load_explicit(&memory->in_use, memory_order_relaxed) - arena->used;
    bool has_room = !is_large(connection, connection->received) || others <= memory->limit / 4 * 3 + arena->used;
    if (has_room && !connection->upload.waited_too_long) return TD_OK;
    return td_fail(err, TD_ERR_BUSY, NULL, "other requests are using most of the %zu bytes of --max-memory; try again",
                   memory->limit);
}

td_status td_upload_keep(td_connection *connection, const char *bytes, size_t size, td_error *err) {
    td_exchange *exchange = &connection->exchange;
    if (connection->chunked && connection->received > MOVED_BYTES)
        connection->body.expected = exchange->service->limits.body_bytes;
    TD_TRY(td_service_check_body(exchange->service, connection->received, err));
    TD_TRY(check_room(connection, err));
    return td_buffer_append(&connection->body, bytes, size, &exchange->arena, err);
}

/* Half of a request's time is left for its body, its job and its reply. */
static void check_wait(td_connection *connection, uint64_t now) {
    td_server *server = connection->loop->server;
    if (now <= connection->since_ns + server->config->request_timeout_ms * MS / 2) return;
    if (!td_turns_withdraw(&server->turns, &connection->upload.turn)) return;
    connection->upload.waited_too_long = true;
    td_connection_resume(connection);
}

static bool sends_too_slowly(td_connection *connection, uint64_t now) {
    td_upload *upload = &connection->upload;
    if (now < upload->paced_ns + PACE_CHECK_MS * MS) return false;
    uint64_t due = upload->turn.share / SLOWEST_BODY_MS * ((now - upload->paced_ns) / MS);
    uint64_t arrived = connection->received - upload->paced_bytes;
    upload->paced_ns = now;
    upload->paced_bytes = connection->received;
    /* With a backlog, it is the server that is slow. */
    return arrived <= due && td_tcp_unread(connection->socket) < BACKLOG_BYTES;
}

void td_upload_check_turn(td_connection *connection, uint64_t now) {
    if (connection->phase == TD_IN_LINE) {
        check_wait(connection, now);
        return;
    }
    bool slow_sender = connection->phase == TD_UPLOADING && sends_too_slowly(connection, now);
    bool slow_reader = connection->phase == TD_SENDING && now > connection->replied_ns + PACE_CHECK_MS * MS;
    if (slow_sender || slow_reader) td_turns_end(&connection->loop->server->turns, &connection->upload.turn, true);
}

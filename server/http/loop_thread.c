#include "server/http/loop_thread.h"

#include "server/http/callbacks.h"
#include "server/http/first_line.h"
#include "server/http/sweep.h"

#include <stdlib.h>

enum {
    RUNS_PER_TURN = 16,
    TURN_NS = 1000000, /* a run may be slow, as when it makes pieces of many long replies */
    STOPPING_SWEEP_MS = 10,
};

static void on_idle(uv_idle_t *idle);

/* The daemon moves one buffer a connection in each run, and its descriptor does not signal what it has left. A timer
 * of 0 ms would starve the loop's other events; an idle handle does not. */
static void run_daemon(td_loop *loop) {
    bool unfinished = true;
    uint64_t started = td_now_ns();
    for (int run = 0; run < RUNS_PER_TURN && unfinished; run++) {
        MHD_UNSIGNED_LONG_LONG wait;
        MHD_run(loop->daemon);
        unfinished = MHD_get_timeout(loop->daemon, &wait) == MHD_YES && wait == 0;
        if (unfinished && td_now_ns() - started > TURN_NS) break;
    }
    if (unfinished)
        uv_idle_start(&loop->daemon_idle, on_idle);
    else
        uv_idle_stop(&loop->daemon_idle);
}

static void on_idle(uv_idle_t *idle) {
    run_daemon(idle->loop->data);
}

static void on_daemon_ready(uv_poll_t *poll, int status, int events) {
    (void)status;
    (void)events;
    run_daemon(poll->loop->data);
}

static void on_sweep(uv_timer_t *timer) {
    td_loop *loop = timer->loop->data;
    td_sweep(loop);
    run_daemon(loop);
    td_loop_end_if_drained(loop);
}

/* The daemon closes a socket that it cannot take. Returns how many it was given. */
static size_t hand_arrivals_to_daemon(td_loop *loop) {
    size_t count = 0;
    for (td_arrival *arrival; (arrival = td_loop_take_arrival(loop)); count++) {
        MHD_add_connection(loop->daemon, arrival->socket, (struct sockaddr *)&arrival->address, arrival->address_size);
        free(arrival);
    }
    return count;
}

static void on_bell(uv_async_t *bell) {
    td_loop *loop = bell->loop->data;
    size_t arrivals = hand_arrivals_to_daemon(loop);
    td_task *task;
    while ((task = td_loop_take_finished(loop))) td_connection_resume(td_connection_of(task));
    if (atomic_load(&loop->server->stopping)) uv_timer_start(&loop->sweep_timer, on_sweep, 0, STOPPING_SWEEP_MS);
    run_daemon(loop);
    /* A connection adds to the load by itself, but perhaps only in that run. Until then its arrival must count, or the
     * listener would accept more than the limit. */
    atomic_fetch_sub(&loop->load, arrivals);
}

/* It has no thread, socket or limit on connections of its own: the loop runs it, and the listener feeds it. */
static struct MHD_Daemon *start_daemon(td_loop *loop) {
    unsigned flags = MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME;
    // clang-format off
    return MHD_start_daemon(flags, 0, NULL, NULL, td_http_on_request, loop,
                            MHD_OPTION_NOTIFY_CONNECTION, td_http_on_connection, loop,
                            MHD_OPTION_URI_LOG_CALLBACK, td_http_on_first_line, loop,
                            MHD_OPTION_NOTIFY_COMPLETED, td_http_on_completed, loop,
                            MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)TD_CONNECTION_MEMORY,
                            MHD_OPTION_CONNECTION_LIMIT, (unsigned)INT32_MAX,
                            MHD_OPTION_END);
    // clang-format on
}

/* The three things that wake a loop: its mail, its daemon and the clock. Returns libuv's error, or 0. */
static int watch_events(td_loop *loop) {
    int daemon_events = MHD_get_daemon_info(loop->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    uint64_t period = td_sweep_period_ms(loop->server->config);
    int failure = uv_async_init(&loop->uv, &loop->bell, on_bell);
    if (!failure) failure = uv_idle_init(&loop->uv, &loop->daemon_idle);
    if (!failure) failure = uv_poll_init(&loop->uv, &loop->daemon_poll, daemon_events);
    if (!failure) failure = uv_poll_start(&loop->daemon_poll, UV_READABLE, on_daemon_ready);
    if (!failure) failure = uv_timer_init(&loop->uv, &loop->sweep_timer);
    if (!failure) failure = uv_timer_start(&loop->sweep_timer, on_sweep, period, period);
    return failure;
}

static void run_loop(void *context) {
    td_loop *loop = context;
    uv_run(&loop->uv, UV_RUN_DEFAULT);
}

td_status td_loop_start(td_loop *loop, td_server *server, td_error *err) {
    *loop = (td_loop){.server = server, .mail_lock = PTHREAD_MUTEX_INITIALIZER};
    td_list_init(&loop->connections);
    td_list_init(&loop->arrivals);
    td_list_init(&loop->finished);
    loop->daemon = start_daemon(loop);
    if (!loop->daemon)
        return td_fail(err, TD_ERR_INTERNAL, NULL, "libmicrohttpd could not start; raise ulimit -n, or lower --loops");

    int failure = uv_loop_init(&loop->uv);
    loop->uv.data = loop;
    if (!failure) failure = uv_random(NULL, NULL, &loop->id_prefix, sizeof loop->id_prefix, 0, NULL);
    if (!failure) failure = watch_events(loop);
    if (!failure) failure = uv_thread_create(&loop->thread, run_loop, loop);
    return failure ? td_fail(err, TD_ERR_INTERNAL, NULL, "cannot start a loop: %s", uv_strerror(failure)) : TD_OK;
}

void td_loop_join(td_loop *loop) {
    uv_thread_join(&loop->thread);
    MHD_stop_daemon(loop->daemon);
    uv_loop_close(&loop->uv);
}

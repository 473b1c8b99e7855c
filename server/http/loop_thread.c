#include "server/http/loop.h"

#include "server/http/callbacks.h"
#include "server/http/sweep.h"

#include <stdlib.h>

enum {
    CONNECTION_MEMORY = 32 << 10, /* headers must fit; all of it is cleared after each request */
    RUNS_PER_TURN = 16,
    STOPPING_SWEEP_MS = 10,
};

static void on_idle(uv_idle_t *idle);

/* The daemon moves one buffer a connection in each run, and its descriptor does not signal what it has left. A timer
 * of 0 ms would starve the loop's other events; an idle handle does not. */
static void run_daemon(td_loop *loop) {
    bool unfinished = true;
    for (int run = 0; run < RUNS_PER_TURN && unfinished; run++) {
        MHD_UNSIGNED_LONG_LONG wait;
        MHD_run(loop->daemon);
        unfinished = MHD_get_timeout(loop->daemon, &wait) == MHD_YES && wait == 0;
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

static void close_handle(uv_handle_t *handle, void *unused) {
    (void)unused;
    if (!uv_is_closing(handle)) uv_close(handle, NULL);
}

void td_close_handles(uv_loop_t *uv) {
    uv_walk(uv, close_handle, NULL);
}

static void on_sweep(uv_timer_t *timer) {
    td_loop *loop = timer->loop->data;
    td_sweep(loop);
    run_daemon(loop);
    pthread_mutex_lock(&loop->mail_lock);
    if (loop->last_call && atomic_load(&loop->load) == 0) td_close_handles(&loop->uv);
    pthread_mutex_unlock(&loop->mail_lock);
}

static td_node *take_mail(td_loop *loop, td_node *list) {
    pthread_mutex_lock(&loop->mail_lock);
    td_node *first = td_list_is_empty(list) ? NULL : list->next;
    if (first) td_list_remove(first);
    pthread_mutex_unlock(&loop->mail_lock);
    return first;
}

static void on_bell(uv_async_t *bell) {
    td_loop *loop = bell->loop->data;
    for (td_node *node; (node = take_mail(loop, &loop->arrivals));) {
        td_arrival *arrival = TD_ITEM(node, td_arrival, node);
        /* The daemon closes a socket that it cannot take. One that it takes adds to the load by itself. */
        MHD_add_connection(loop->daemon, arrival->socket, (struct sockaddr *)&arrival->address, arrival->address_size);
        atomic_fetch_sub(&loop->load, 1);
        free(arrival);
    }
    for (td_node *node; (node = take_mail(loop, &loop->finished));) td_http_resume(TD_ITEM(node, td_task, node));
    if (atomic_load(&loop->server->stopping)) uv_timer_start(&loop->sweep_timer, on_sweep, 0, STOPPING_SWEEP_MS);
    run_daemon(loop);
}

/* Rings under the lock, so that the loop cannot end between seeing the mail and the ring. */
static void post(td_loop *loop, td_node *list, td_node *node) {
    pthread_mutex_lock(&loop->mail_lock);
    if (list)
        td_list_append(list, node);
    else
        loop->last_call = true;
    uv_async_send(&loop->bell);
    pthread_mutex_unlock(&loop->mail_lock);
}

void td_loop_post_arrival(td_loop *loop, td_arrival *arrival) {
    atomic_fetch_add(&loop->load, 1);
    post(loop, &loop->arrivals, &arrival->node);
}

void td_loop_post_finished(td_loop *loop, td_task *task) {
    post(loop, &loop->finished, &task->node);
}

void td_loop_post_last_call(td_loop *loop) {
    post(loop, NULL, NULL);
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
    loop->daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, td_http_on_request, loop,
        MHD_OPTION_NOTIFY_CONNECTION, td_http_on_connection, loop, MHD_OPTION_URI_LOG_CALLBACK, td_http_on_first_line,
        loop, MHD_OPTION_NOTIFY_COMPLETED, td_http_on_completed, loop, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
        (size_t)CONNECTION_MEMORY, MHD_OPTION_CONNECTION_LIMIT, (unsigned)INT32_MAX, MHD_OPTION_END);
    if (!loop->daemon) return td_fail(err, TD_ERR_INTERNAL, NULL, "libmicrohttpd could not start");

    int events = MHD_get_daemon_info(loop->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
    uint64_t period = td_sweep_period_ms(server->config);
    int failure = uv_loop_init(&loop->uv);
    loop->uv.data = loop;
    if (!failure) failure = uv_random(NULL, NULL, &loop->id_prefix, sizeof loop->id_prefix, 0, NULL);
    if (!failure) failure = uv_async_init(&loop->uv, &loop->bell, on_bell);
    if (!failure) failure = uv_idle_init(&loop->uv, &loop->daemon_idle);
    if (!failure) failure = uv_poll_init(&loop->uv, &loop->daemon_poll, events);
    if (!failure) failure = uv_poll_start(&loop->daemon_poll, UV_READABLE, on_daemon_ready);
    if (!failure) failure = uv_timer_init(&loop->uv, &loop->sweep_timer);
    if (!failure) failure = uv_timer_start(&loop->sweep_timer, on_sweep, period, period);
    if (!failure) failure = uv_thread_create(&loop->thread, run_loop, loop);
    return failure ? td_fail(err, TD_ERR_INTERNAL, NULL, "cannot start a loop: %s", uv_strerror(failure)) : TD_OK;
}

void td_loop_join(td_loop *loop) {
    uv_thread_join(&loop->thread);
    MHD_stop_daemon(loop->daemon);
    uv_loop_close(&loop->uv);
}

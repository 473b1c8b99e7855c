/* The main thread. It stops in three stages:
 *   draining  after a signal: it serves on, but tells a load balancer to go elsewhere
 *   stopping  the port is closed, and the loops finish what they have
 *   stopped   no loop has a socket left, and no reload runs
 * Signals are blocked and read from a descriptor, so none is lost before it serves or fatal while it stops. */
#include "server/cli/serve.h"

#include "server/http/first_line.h"
#include "server/http/listener.h"
#include "server/http/loop_thread.h"
#include "server/runtime/descriptors.h"
#include "server/runtime/handles.h"
#include "server/runtime/log.h"
#include "server/runtime/pool.h"
#include "server/runtime/reload.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum { TRIM_MS = 10000, STOP_CHECK_MS = 5, FIRST_LOOP_DESCRIPTORS = 8 };

static char ready_line[512];
static td_outlet standard_output = TD_OUTLET(STDOUT_FILENO, ready_line);

typedef struct {
    td_server server;
    td_loops loops;
    uv_loop_t uv;
    td_listener listener;
    td_reloader reloader;
    td_watch *watch;
    int signals;
    uv_poll_t signal_poll;
    uv_timer_t trim, stop;
} process;

static void check_stopped(uv_timer_t *timer) {
    process *self = timer->loop->data;
    if (td_loops_socket_count(&self->loops) == 0 && td_reloader_wind_down(&self->reloader)) td_close_handles(&self->uv);
}

/* Acts only the first time, since a loop that has had its last call may have ended. */
static void call_last(process *self) {
    if (atomic_exchange(&self->server.stopping, true)) return;
    for (size_t i = 0; i < self->loops.count; i++) td_loop_post_last_call(&self->loops.items[i]);
}

static void stop_accepting(uv_timer_t *timer) {
    process *self = timer->loop->data;
    td_listener_close(&self->listener);
    call_last(self);
    uv_timer_start(timer, check_stopped, 0, STOP_CHECK_MS);
}

static void on_stop_signal(process *self, int number) {
    if (atomic_exchange(&self->server.service->draining, true)) {
        td_log("warning", "a second signal: exiting at once");
        td_outlet_flush(&td_standard_error);
        _exit(128 + number);
    }
    /* The wait is for a load balancer; a person at a terminal has none. */
    uint64_t wait_ms = number == SIGTERM ? self->server.config->drain_ms : 0;
    td_log("info", "draining: serving for %g s more, then finishing what is in flight", (double)wait_ms / 1000);
    uv_timer_start(&self->stop, stop_accepting, wait_ms, 0);
}

static void on_signal(uv_poll_t *poll, int status, int events) {
    (void)status;
    (void)events;
    process *self = poll->loop->data;
    struct signalfd_siginfo received;
    if (read(self->signals, &received, sizeof received) != sizeof received) return;
    if (received.ssi_signo == SIGHUP)
        td_reloader_ask(&self->reloader);
    else
        on_stop_signal(self, (int)received.ssi_signo);
}

static void on_trim(uv_timer_t *timer) {
    process *self = timer->loop->data;
    td_memory_trim(&self->server.service->memory);
}

/* For this thread and those that it starts later. Adds to `blocked`. */
static void block_signal(sigset_t *blocked, int number) {
    sigaddset(blocked, number);
    pthread_sigmask(SIG_BLOCK, blocked, NULL);
}

static td_gauges read_gauges(void *context) {
    process *self = context;
    return (td_gauges){.dropped_log_lines = atomic_load(&td_standard_error.dropped),
                       .connections = td_loops_socket_count(&self->loops),
                       .queued = td_workers_waiting(&self->server.workers)};
}

static td_status start_threads(process *self, td_error *err) {
    td_server *server = &self->server;
    /* libuv aborts if its first loop cannot have a pipe. */
    if (td_free_descriptors(FIRST_LOOP_DESCRIPTORS) < FIRST_LOOP_DESCRIPTORS)
        return td_fail(err, TD_ERR_INTERNAL, NULL, "cannot start: too few descriptors; raise ulimit -n");
    int failure = uv_loop_init(&self->uv);
    if (failure) return td_fail(err, TD_ERR_INTERNAL, NULL, "cannot start: %s", uv_strerror(failure));
    self->uv.data = self;
    TD_TRY(td_pool_start(&self->uv, server->config->workers, err));
    td_workers_init(&server->workers, server->config->workers, server->config->max_queue);
    /* The first `count` loops are running, and must be joined even if the next fails. */
    for (td_loops *loops = &self->loops; loops->count < server->config->loops; loops->count++)
        TD_TRY(td_loop_start(&loops->items[loops->count], server, err));
    TD_TRY(td_listener_fit_descriptors(&self->listener, err));
    return td_reloader_start(&self->reloader, server, self->watch, err);
}

static void watch_signals(process *self) {
    uv_timer_init(&self->uv, &self->stop);
    uv_poll_init(&self->uv, &self->signal_poll, self->signals);
    uv_poll_start(&self->signal_poll, UV_READABLE, on_signal);
}

static void watch_memory(process *self) {
    uv_timer_init(&self->uv, &self->trim);
    uv_timer_start(&self->trim, on_trim, TRIM_MS, TRIM_MS);
}

/* Whoever started the process may wait for this line, and then send a signal at once. */
static void announce(const process *self) {
    const char *url = self->listener.url.text;
    if (!self->listener.is_loopback && !self->server.config->auth_token_file)
        td_log("warning", "%s is open to the network with no token; see --auth-token-file", url);
    td_outlet_put(&standard_output, td_phrase_of("tensord %s is listening on %s", TD_VERSION, url).text);
}

static td_status run(process *self, td_error *err) {
    TD_TRY(td_listener_bind(&self->listener, self->server.config, err));
    TD_TRY(start_threads(self, err));
    self->server.service->metrics.read_gauges = read_gauges;
    self->server.service->metrics.gauge_context = self;
    watch_signals(self);
    watch_memory(self);
    td_listener_start(&self->listener, &self->uv, &self->loops);
    announce(self);

    uv_run(&self->uv, UV_RUN_DEFAULT);

    uv_loop_close(&self->uv);
    td_reloader_stop(&self->reloader);
    td_log("info", "stopped");
    return TD_OK;
}

static td_status serve(const td_config *config, td_service *service, td_watch *watch, td_error *err) {
    TD_TRY(td_check_daemon_version(MHD_get_version(), err));
    (void)signal(SIGPIPE, SIG_IGN);
    sigset_t signals;
    sigemptyset(&signals);
    block_signal(&signals, SIGHUP);
    td_allow_many_descriptors();
    TD_TRY(td_outlet_start(&td_standard_error, err));
    TD_TRY(td_outlet_start(&standard_output, err));
    TD_TRY(td_refresh_service(config, service, err));
    /* Up to here there is nothing to finish, so these two end the process as they would any other. */
    block_signal(&signals, SIGTERM);
    block_signal(&signals, SIGINT);

    process self = {.server = {.config = config, .service = service}, .watch = watch};
    self.signals = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
    if (self.signals < 0) return td_fail(err, TD_ERR_INTERNAL, NULL, "cannot start: %s", uv_strerror(-errno));
    self.loops.items = calloc(config->loops, sizeof(td_loop));
    if (!self.loops.items) return td_fail(err, TD_ERR_INTERNAL, NULL, "cannot start: out of memory");
    td_turns_init(&self.server.turns, service->limits.memory);

    td_status status = run(&self, err);

    call_last(&self); /* for a start that failed partway */
    for (size_t i = 0; i < self.loops.count; i++) td_loop_join(&self.loops.items[i]);
    free(self.loops.items);
    td_outlet_flush(&standard_output);
    return status;
}

td_status td_serve(const td_config *config, td_service *service, td_error *err) {
    if (!config->watch) return serve(config, service, NULL, err);
    if (!config->pipelines) return td_fail(err, TD_ERR_ARG, NULL, "--watch needs --pipelines DIR, the folder to watch");
    td_watch watch;
    TD_TRY(td_watch_start(&watch, config->pipelines, err));
    td_status status = serve(config, service, &watch, err);
    td_watch_stop(&watch);
    return status;
}

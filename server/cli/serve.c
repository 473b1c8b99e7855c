/* The main thread. It stops in three stages:
 *   draining  after a signal: it serves on, but tells a load balancer to go elsewhere
 *   stopping  the port is closed, and the loops finish what they have
 *   stopped   no loop has a socket left */
#include "server/cli/serve.h"

#include "server/http/listener.h"
#include "server/http/loop_thread.h"
#include "server/runtime/handles.h"
#include "server/runtime/log.h"
#include "server/runtime/reload.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { TRIM_MS = 10000, STOP_CHECK_MS = 5 };

typedef struct {
    td_server server;
    td_loops loops;
    uv_loop_t uv;
    td_listener listener;
    td_reloader reloader;
    uv_signal_t terminate, interrupt, hang_up;
    uv_timer_t trim, stop;
} process;

static void check_stopped(uv_timer_t *timer) {
    process *self = timer->loop->data;
    if (td_loops_load(&self->loops) == 0) td_close_handles(&self->uv);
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

static void on_stop_signal(uv_signal_t *handle, int number) {
    process *self = handle->loop->data;
    if (atomic_exchange(&self->server.service->draining, true)) {
        td_log("warning", "a second signal: exiting at once");
        _exit(128 + number);
    }
    /* The wait is for a load balancer; a person at a terminal has none. */
    uint64_t wait_ms = number == SIGTERM ? self->server.config->drain_ms : 0;
    td_log("info", "draining: serving for %g s more, then finishing what is in flight", (double)wait_ms / 1000);
    uv_timer_start(&self->stop, stop_accepting, wait_ms, 0);
}

static void on_hang_up(uv_signal_t *handle, int number) {
    (void)number;
    process *self = handle->loop->data;
    td_reloader_ask(&self->reloader);
}

static void on_trim(uv_timer_t *timer) {
    process *self = timer->loop->data;
    td_memory_trim(&self->server.service->memory);
}

/* The usual soft limit, 1024, is below the default --max-connections. */
static void allow_many_files(void) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files)) return;
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

static td_gauges read_gauges(void *context) {
    process *self = context;
    return (td_gauges){.connections = td_loops_load(&self->loops), .queued = td_workers_waiting(&self->server.workers)};
}

static td_status start_threads(process *self, td_error *err) {
    td_server *server = &self->server;
    int failure = uv_loop_init(&self->uv);
    if (failure) return td_fail(err, TD_ERR_INTERNAL, NULL, "cannot start: %s", uv_strerror(failure));
    self->uv.data = self;
    /* The first `count` loops are running, and must be joined even if the next fails. */
    for (td_loops *loops = &self->loops; loops->count < server->config->loops; loops->count++)
        TD_TRY(td_loop_start(&loops->items[loops->count], server, err));
    return td_reloader_start(&self->reloader, server, err);
}

static void watch_signals(process *self) {
    uv_timer_init(&self->uv, &self->stop);
    uv_signal_init(&self->uv, &self->terminate);
    uv_signal_start(&self->terminate, on_stop_signal, SIGTERM);
    uv_signal_init(&self->uv, &self->interrupt);
    uv_signal_start(&self->interrupt, on_stop_signal, SIGINT);
    uv_signal_init(&self->uv, &self->hang_up);
    uv_signal_start(&self->hang_up, on_hang_up, SIGHUP);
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
    printf("tensord %s is listening on %s\n", TD_VERSION, url);
    (void)fflush(stdout);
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

td_status td_serve(const td_config *config, td_service *service, td_error *err) {
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGHUP, SIG_IGN); /* until there is something to reload */
    TD_TRY(td_load_files(config, service, err));
    allow_many_files();
    process self = {.server = {.config = config, .service = service}};
    self.loops.items = calloc(config->loops, sizeof(td_loop));
    if (!self.loops.items) return td_fail(err, TD_ERR_INTERNAL, NULL, "cannot start: out of memory");
    td_workers_init(&self.server.workers, config->workers, config->max_queue);

    td_status status = run(&self, err);

    call_last(&self); /* for a start that failed partway */
    for (size_t i = 0; i < self.loops.count; i++) td_loop_join(&self.loops.items[i]);
    free(self.loops.items);
    return status;
}

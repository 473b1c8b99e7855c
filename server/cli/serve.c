/* The server's life: start, signals, drain and stop. */
#include "server/runtime/server.h"

#include "server/http/listener.h"
#include "server/http/loop.h"
#include "server/runtime/log.h"
#include "server/runtime/reload.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { TRIM_MS = 10000, STOP_CHECK_MS = 5 };

typedef struct {
    td_server server;
    uv_loop_t uv;
    td_listener listener;
    td_reloader reloader;
    uv_signal_t terminate, interrupt, hang_up;
    uv_timer_t trim, stop;
} process;

static void check_stopped(uv_timer_t *timer) {
    process *self = timer->loop->data;
    for (size_t i = 0; i < self->server.loop_count; i++)
        if (atomic_load(&self->server.loops[i].load)) return;
    td_close_handles(&self->uv);
}

static void stop_accepting(uv_timer_t *timer) {
    process *self = timer->loop->data;
    td_listener_close(&self->listener);
    atomic_store(&self->server.stopping, true);
    for (size_t i = 0; i < self->server.loop_count; i++) td_loop_post_last_call(&self->server.loops[i]);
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
    td_reloader_ask(&((process *)handle->loop->data)->reloader);
}

static void on_trim(uv_timer_t *timer) {
    td_memory_trim(&((process *)timer->loop->data)->server.service->memory);
}

/* The usual soft limit, 1024, is below the default --max-connections. */
static void allow_many_files(void) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files)) return;
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

static td_gauges read_gauges(void *context) {
    td_server *server = context;
    td_gauges gauges = {0};
    for (size_t i = 0; i < server->loop_count; i++) gauges.connections += atomic_load(&server->loops[i].load);
    pthread_mutex_lock(&server->workers.lock);
    gauges.queued = server->workers.waiting;
    pthread_mutex_unlock(&server->workers.lock);
    return gauges;
}

static void watch(process *self) {
    uv_signal_init(&self->uv, &self->terminate);
    uv_signal_start(&self->terminate, on_stop_signal, SIGTERM);
    uv_signal_init(&self->uv, &self->interrupt);
    uv_signal_start(&self->interrupt, on_stop_signal, SIGINT);
    uv_signal_init(&self->uv, &self->hang_up);
    uv_signal_start(&self->hang_up, on_hang_up, SIGHUP);
    uv_timer_init(&self->uv, &self->stop);
    uv_timer_init(&self->uv, &self->trim);
    uv_timer_start(&self->trim, on_trim, TRIM_MS, TRIM_MS);
    td_listener_start(&self->listener, &self->uv);
}

static td_status run(process *self, td_error *err) {
    td_server *server = &self->server;
    TD_TRY(td_listener_bind(&self->listener, server, err));
    int failure = uv_loop_init(&self->uv);
    if (failure) return td_fail(err, TD_ERR_INTERNAL, NULL, "cannot start: %s", uv_strerror(failure));
    self->uv.data = self;
    for (; server->loop_count < server->config->loops; server->loop_count++)
        TD_TRY(td_loop_start(&server->loops[server->loop_count], server, err));
    TD_TRY(td_reloader_start(&self->reloader, server, err));
    server->service->metrics.read_gauges = read_gauges;
    server->service->metrics.gauge_context = server;
    if (!self->listener.is_loopback && !server->config->auth_token_file)
        td_log("warning", "%s is open to the network with no token; see --auth-token-file", self->listener.url.text);
    watch(self);
    printf("tensord %s is listening on %s\n", TD_VERSION, self->listener.url.text);
    (void)fflush(stdout);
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
    process self = {.server = {.config = config, .service = service, .loops = calloc(config->loops, sizeof(td_loop))}};
    if (!self.server.loops) return td_fail(err, TD_ERR_INTERNAL, NULL, "cannot start: out of memory");
    td_workers_init(&self.server.workers, config->workers, config->max_queue);
    td_status status = run(&self, err);
    if (!atomic_exchange(&self.server.stopping, true))
        for (size_t i = 0; i < self.server.loop_count; i++) td_loop_post_last_call(&self.server.loops[i]);
    for (size_t i = 0; i < self.server.loop_count; i++) td_loop_join(&self.server.loops[i]);
    free(self.server.loops);
    return status;
}

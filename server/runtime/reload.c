#include "server/runtime/reload.h"

#include "server/runtime/log.h"

static void log_warnings(td_service *service) {
    td_catalog *catalog = td_service_hold_catalog(service);
    for (size_t i = 0; i < catalog->set.count; i++) {
        const td_stored *stored = &catalog->set.items[i];
        for (size_t j = 0; j < stored->warnings.count; j++)
            td_log("warning", "pipeline %s: %s", stored->name, stored->warnings.items[j]);
    }
    td_catalog_release(catalog);
}

/* `status` and `err` are those of loading the pipelines. */
static td_status finish_refresh(const td_config *config, td_service *service, td_status status, td_error *err) {
    if (status == TD_OK) log_warnings(service);
    /* Each is tried: a broken pipeline must not keep a revoked token alive, nor a broken token file an old pipeline. */
    td_error token_error;
    bool tokens_failed =
        config->auth_token_file && td_tokens_load(&service->tokens, config->auth_token_file, &token_error) != TD_OK;
    if (!tokens_failed) return status;
    if (status != TD_OK) return td_error_within(err, "%s; also", td_error_message(&token_error).text);
    *err = token_error;
    return td_failure(err);
}

td_status td_refresh_service(const td_config *config, td_service *service, td_error *err) {
    td_status status = config->pipelines ? td_service_swap_pipelines(service, config->pipelines, err) : TD_OK;
    return finish_refresh(config, service, status, err);
}

static void report(td_service *service, td_status status, const td_error *err) {
    atomic_fetch_add(&service->metrics.reloads[status == TD_OK], 1);
    if (status == TD_OK)
        td_log("info", "reloaded");
    else
        td_log("error", "reload failed, so the old version keeps serving: %s", td_error_message(err).text);
}

static void reload(const td_server *server) {
    td_error err;
    report(server->service, td_refresh_service(server->config, server->service, &err), &err);
}

/* Nobody chose this moment, so the next copy may begin during the load. What was read is then dropped. */
static void reload_unless_disturbed(const td_server *server, td_watch *watch) {
    td_error err;
    td_catalog *fresh;
    td_status status = td_service_load_catalog(server->service, server->config->pipelines, &fresh, &err);
    if (td_watch_was_disturbed(watch)) {
        td_catalog_release(fresh);
        return;
    }
    if (status == TD_OK) td_service_swap_catalog(server->service, fresh);
    report(server->service, finish_refresh(server->config, server->service, status, &err), &err);
}

/* False if it is time to look at the folder instead. */
static bool wait_to_be_asked(td_reloader *reloader) {
    enum { BILLION = 1000000000 };
    if (!reloader->watch) return sem_wait(&reloader->asked) == 0;
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    long nanoseconds = until.tv_nsec + TD_WATCH_INTERVAL_MS * 1000000L;
    until = (struct timespec){until.tv_sec + nanoseconds / BILLION, nanoseconds % BILLION};
    return sem_clockwait(&reloader->asked, CLOCK_MONOTONIC, &until) == 0;
}

static void reload_when_needed(void *context) {
    td_reloader *reloader = context;
    for (;;) {
        bool is_asked = wait_to_be_asked(reloader);
        if (atomic_load(&reloader->ending)) break;
        if (is_asked) {
            /* Cleared before the files are read, so an ask that comes during a reload earns one more. */
            atomic_store(&reloader->pending, false);
            reload(reloader->server);
        } else if (reloader->watch && td_watch_is_due(reloader->watch)) {
            reload_unless_disturbed(reloader->server, reloader->watch);
        }
    }
    atomic_store(&reloader->ended, true);
}

td_status td_reloader_start(td_reloader *reloader, td_server *server, td_watch *watch, td_error *err) {
    *reloader = (td_reloader){.server = server, .watch = watch};
    sem_init(&reloader->asked, 0, 0);
    int failure = uv_thread_create(&reloader->thread, reload_when_needed, reloader);
    return failure ? td_fail(err, TD_ERR_INTERNAL, NULL, "cannot start a thread: %s", uv_strerror(failure)) : TD_OK;
}

void td_reloader_ask(td_reloader *reloader) {
    if (!atomic_exchange(&reloader->pending, true)) sem_post(&reloader->asked);
}

bool td_reloader_wind_down(td_reloader *reloader) {
    if (!atomic_exchange(&reloader->ending, true)) sem_post(&reloader->asked);
    return atomic_load(&reloader->ended);
}

void td_reloader_stop(td_reloader *reloader) {
    td_reloader_wind_down(reloader);
    uv_thread_join(&reloader->thread);
    sem_destroy(&reloader->asked);
}

#include "server/runtime/reload.h"

#include "server/runtime/log.h"

static td_status load_pipelines(td_service *service, const char *folder, td_error *err) {
    TD_TRY(td_service_swap_pipelines(service, folder, err));
    td_catalog *catalog = td_service_hold_catalog(service);
    for (size_t i = 0; i < catalog->set.count; i++) {
        const td_stored *stored = &catalog->set.items[i];
        for (size_t j = 0; j < stored->warnings.count; j++)
            td_log("warning", "pipeline %s: %s", stored->name, stored->warnings.items[j]);
    }
    td_catalog_release(catalog);
    return TD_OK;
}

td_status td_refresh_service(const td_config *config, td_service *service, td_error *err) {
    /* Each is tried: a broken pipeline must not keep a revoked token alive, nor a broken token file an old pipeline. */
    td_error token_error;
    bool tokens_failed =
        config->auth_token_file && td_tokens_load(&service->tokens, config->auth_token_file, &token_error) != TD_OK;
    td_status status = config->pipelines ? load_pipelines(service, config->pipelines, err) : TD_OK;
    if (!tokens_failed) return status;
    if (status != TD_OK) return td_error_within(err, "%s; also", td_error_message(&token_error).text);
    *err = token_error;
    return td_failure(err);
}

static void reload_when_asked(void *context) {
    td_reloader *reloader = context;
    /* `pending` is cleared before the files are read, so an ask that comes during a reload earns one more. */
    for (;;) {
        uv_sem_wait(&reloader->asked);
        if (atomic_load(&reloader->ending)) break;
        atomic_store(&reloader->pending, false);
        td_error err;
        td_service *service = reloader->server->service;
        bool loaded = td_refresh_service(reloader->server->config, service, &err) == TD_OK;
        atomic_fetch_add(&service->metrics.reloads[loaded], 1);
        if (loaded)
            td_log("info", "reloaded");
        else
            td_log("error", "reload failed, so the old version keeps serving: %s", td_error_message(&err).text);
    }
    atomic_store(&reloader->ended, true);
}

td_status td_reloader_start(td_reloader *reloader, td_server *server, td_error *err) {
    *reloader = (td_reloader){.server = server};
    int failure = uv_sem_init(&reloader->asked, 0);
    if (!failure) failure = uv_thread_create(&reloader->thread, reload_when_asked, reloader);
    return failure ? td_fail(err, TD_ERR_INTERNAL, NULL, "cannot start a thread: %s", uv_strerror(failure)) : TD_OK;
}

void td_reloader_ask(td_reloader *reloader) {
    if (!atomic_exchange(&reloader->pending, true)) uv_sem_post(&reloader->asked);
}

bool td_reloader_wind_down(td_reloader *reloader) {
    if (!atomic_exchange(&reloader->ending, true)) uv_sem_post(&reloader->asked);
    return atomic_load(&reloader->ended);
}

void td_reloader_stop(td_reloader *reloader) {
    td_reloader_wind_down(reloader);
    uv_thread_join(&reloader->thread);
    uv_sem_destroy(&reloader->asked);
}

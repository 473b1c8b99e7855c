#include "config/load.h"

#include "config/sources.h"
#include "core/memory/machine.h"

#include <stdlib.h>

static uint64_t least(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static td_status set_defaults(td_settings *settings, td_error *err) {
    td_resources usable = td_usable_resources();
    settings->config.workers = least(usable.cpus, TD_MAX_WORKERS);
    settings->config.loops = least(usable.cpus, TD_MAX_LOOPS);
    settings->config.max_memory = usable.memory / 2;
    for (const td_option *option = td_options; option < td_options + TD_OPTION_COUNT; option++)
        if (option->fallback) TD_TRY(td_option_set(settings, option, TD_FROM_DEFAULT, option->fallback, err));
    return TD_OK;
}

static td_status read_sources(td_settings *settings, int argc, char *const *argv, char *const *environment,
                              void (*warn)(const char *message), td_error *err) {
    TD_TRY(set_defaults(settings, err));
    TD_TRY(td_read_arguments(settings, argc, argv, err));
    if (settings->help || settings->version) return TD_OK;
    TD_TRY(td_read_environment(settings, environment, warn, err));
    if (settings->config_file) TD_TRY(td_read_config_file(settings, settings->config_file, err));

    td_config *config = &settings->config;
    if (config->pipeline && !config->pipelines)
        return td_fail(err, TD_ERR_ARG, NULL, "--pipeline needs --pipelines DIR, the folder that holds it");
    /* What could never fit is then refused for good (413), and not told to try again (503). */
    config->max_request_memory = least(config->max_request_memory, config->max_memory);
    return TD_OK;
}

td_status td_config_load(td_config *config, int argc, char *const *argv, char *const *environment,
                         void (*warn)(const char *message), td_error *err) {
    td_settings settings = {0};
    td_status status = read_sources(&settings, argc, argv, environment, warn, err);
    free(settings.config_file);
    *config = settings.config;
    return status;
}

#include "config/help.h"
#include "config/load.h"
#include "core/kernels/kernels.h"
#include "server/cli/commands.h"
#include "server/runtime/log.h"
#include "server/runtime/server.h"

#include <unistd.h>

static void warn(const char *message) {
    td_log("warning", "%s", message);
}

static td_status dispatch(const td_config *config, td_error *err) {
    if (config->command == TD_COMMAND_HELP) td_config_print_help(stdout);
    if (config->command == TD_COMMAND_VERSION) printf("tensord %s\n", TD_VERSION);
    if (config->command == TD_COMMAND_HELP || config->command == TD_COMMAND_VERSION) return TD_OK;
    if (!td_kernels_select(config->isa))
        return td_fail(err, TD_ERR_ARG, NULL, "--isa %s is not available on this CPU; use auto", config->isa);

    td_service service;
    td_limits limits = {config->max_body_bytes, config->max_request_memory, config->max_memory};
    td_status status = td_service_init(&service, limits, err);
    static td_status (*const commands[])(const td_config *, td_service *,
                                         td_error *) = {[TD_COMMAND_SERVE] = td_serve,
                                                        [TD_COMMAND_RUN] = td_command_run,
                                                        [TD_COMMAND_CHECK] = td_command_check,
                                                        [TD_COMMAND_HEALTH] = td_command_health};
    if (status == TD_OK) status = commands[config->command](config, &service, err);
    td_service_release(&service);
    return status;
}

int main(int argc, char **argv) {
    td_config config;
    td_error err;
    td_status status = td_config_load(&config, argc, argv, environ, warn, &err);
    if (status == TD_OK) status = dispatch(&config, &err);
    td_config_release(&config);
    if (status != TD_OK) (void)fprintf(stderr, "tensord: %s\n", err.message);
    return status != TD_OK;
}

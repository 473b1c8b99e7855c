#include "config/help.h"
#include "config/load.h"
#include "core/kernels/isa.h"
#include "server/cli/commands.h"
#include "server/cli/health.h"
#include "server/cli/run.h"
#include "server/cli/serve.h"
#include "server/runtime/descriptors.h"
#include "server/runtime/log.h"

#include <stdlib.h>
#include <unistd.h>

static void warn(const char *message) {
    td_log("warning", "%s", message);
}

static td_status select_kernels(const td_config *config, td_error *err) {
    if (td_isa_select(config->isa)) return TD_OK;
    return td_fail(err, TD_ERR_ARG, NULL, "--isa %s is not available on this CPU; use auto", config->isa);
}

typedef td_status service_command(const td_config *config, td_service *service, td_error *err);

static td_status with_service(service_command *command, const td_config *config, td_error *err) {
    TD_TRY(select_kernels(config, err));
    td_service service;
    td_limits limits = {config->max_body_bytes, config->max_request_memory, config->max_memory};
    td_status status = td_service_init(&service, limits, err);
    service.reveals_constants = config->reveal_constants;
    if (status == TD_OK) status = command(config, &service, err);
    td_service_release(&service);
    return status;
}

static td_status dispatch(const td_config *config, td_error *err) {
    switch (config->command) {
    case TD_COMMAND_SERVE: return with_service(td_serve, config, err);
    case TD_COMMAND_RUN: return with_service(td_command_run, config, err);
    case TD_COMMAND_CHECK: return with_service(td_command_check, config, err);
    case TD_COMMAND_HEALTH: TD_TRY(select_kernels(config, err)); return td_command_health(config, err);
    case TD_COMMAND_HELP: td_config_print_help(stdout); break;
    case TD_COMMAND_VERSION: printf("tensord %s\n", TD_VERSION); break;
    }
    return TD_OK;
}

static void report(const td_error *err) {
    char line[sizeof "tensord: " + sizeof(td_message)];
    (void)snprintf(line, sizeof line, "tensord: %s", td_error_message(err).text);
    td_outlet_put(&td_standard_error, line);
}

int main(int argc, char **argv) {
    td_hold_closed_streams();
    td_config config;
    td_error err;
    td_status status = td_config_load(&config, argc, argv, environ, warn, &err);
    if (status == TD_OK) status = dispatch(&config, &err);
    if (status == TD_OK && (fflush(stdout) || ferror(stdout)))
        status = td_fail(&err, TD_ERR_INTERNAL, NULL, "cannot write to standard output");
    td_config_release(&config);
    if (status != TD_OK) report(&err);
    td_outlet_flush(&td_standard_error);
    return status == TD_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}

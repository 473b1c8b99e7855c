/* The command to carry out, and its settings. */
#pragma once

#include "core/base/error.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    TD_COMMAND_SERVE,
    TD_COMMAND_RUN,
    TD_COMMAND_CHECK,
    TD_COMMAND_HEALTH,
    TD_COMMAND_HELP,
    TD_COMMAND_VERSION
} td_command;

/* Strings are owned by the struct, and NULL when unset. */
typedef struct {
    td_command command;
    char *operand;                   /* run's FILE or check's DIR */
    char *pipeline, *accept, *query; /* run's options */

    char *host;
    uint64_t port;
    uint64_t workers, loops;
    char *isa;
    char *pipelines;
    char *auth_token_file;
    bool watch, access_log, reveal_constants;
    uint64_t inline_bytes, max_body_bytes, max_request_memory, max_memory;
    uint64_t max_queue, max_connections;
    uint64_t idle_timeout_ms, request_timeout_ms, drain_ms;
} td_config;

void td_config_release(td_config *config);

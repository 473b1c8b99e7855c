/* The command `run`. */
#pragma once

#include "api/service/service.h"
#include "config/config.h"

/* Answers the body in a file, as the server would, on standard output. */
td_status td_command_run(const td_config *config, td_service *service, td_error *err);

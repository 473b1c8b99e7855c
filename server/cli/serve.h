/* The command that serves: starts the threads, and stops them when told to. */
#pragma once

#include "api/service/service.h"
#include "config/config.h"

/* Serves until SIGTERM or SIGINT. */
td_status td_serve(const td_config *config, td_service *service, td_error *err);

/* The commands that do not serve. */
#pragma once

#include "api/service/service.h"
#include "config/config.h"

/* Loads a pipeline folder, and lists what is in it. */
td_status td_command_check(const td_config *config, td_service *service, td_error *err);

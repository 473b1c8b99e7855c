/* A probe for images that have no curl. */
#pragma once

#include "config/config.h"

/* Asks a running server whether it is alive. */
td_status td_command_health(const td_config *config, td_error *err);

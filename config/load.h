/* Reads settings from flags, TENSORD_* variables and a JSON file, in that order of precedence. */
#pragma once

#include "config/config.h"

/* Fills every field, the defaults that depend on the machine included. `warn` hears of unknown TENSORD_* variables.
 * Call td_config_release afterwards, whatever the result. */
td_status td_config_load(td_config *config, int argc, char *const *argv, char *const *environment,
                         void (*warn)(const char *message), td_error *err);

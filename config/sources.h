/* The three places that options come from. */
#pragma once

#include "config/options.h"

/* Also sets the command and its operand. */
td_status td_read_arguments(td_settings *settings, int argc, char *const *argv, td_error *err);
td_status td_read_environment(td_settings *settings, char *const *environment, void (*warn)(const char *message),
                              td_error *err);
td_status td_read_config_file(td_settings *settings, const char *path, td_error *err);

/* The text of --help, made from the table of options. */
#pragma once

#include <stdio.h>

void td_config_print_help(FILE *out);

/* Reading a whole file into an arena. */
#pragma once

#include "core/buffer.h"

/* "-" is standard input. Messages name the path. */
td_status td_file_read(const char *path, td_string *content, td_arena *arena, td_error *err);

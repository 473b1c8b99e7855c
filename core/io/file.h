/* Reading a whole file into an arena. */
#pragma once

#include "core/memory/buffer.h"

/* "-" is standard input. Messages name the path. */
td_status td_file_read(const char *path, td_string *content, td_arena *arena, td_error *err);
/* Fails with errno's reason. */
td_status td_fail_to_read(const char *path, td_error *err);

bool td_has_extension(td_string path, const char *extension);
/* Both are as realpath gives them. */
bool td_is_inside_folder(const char *path, const char *folder);

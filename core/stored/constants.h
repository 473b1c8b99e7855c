/* The files of a pipeline folder, and the constants that come from them. */
#pragma once

#include "core/io/json/tensor_read.h"

typedef struct {
    const char *path; /* real */
    uint64_t digest;  /* of every file read so far */
} td_folder;

td_status td_folder_read(td_folder *folder, td_string relative, td_string *content, td_arena *arena, td_error *err);

/* A JSON tensor, or {"file":...}. */
td_status td_constant_read(td_json *json, const td_place *place, td_folder *folder, td_value *constant);

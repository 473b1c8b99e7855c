/* Where a pipeline's files come from: a folder on disk, or a list of them in memory. */
#pragma once

#include "core/memory/buffer.h"

typedef struct {
    td_string name; /* relative to the folder, as the pipeline spells it */
    td_string content;
} td_named_file;

typedef struct {
    const char *path; /* real, with no links in it; NULL if the files are in memory */
    const td_named_file *files;
    size_t file_count;
} td_folder;

/* The content is a copy in the arena. Refuses a name that leads out of the folder. */
td_status td_folder_read(const td_folder *folder, td_string name, td_string *content, td_arena *arena, td_error *err);

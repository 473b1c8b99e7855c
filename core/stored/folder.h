/* Where a pipeline's files come from: a folder on disk, or a list of them in memory. */
#pragma once

#include "core/memory/buffer.h"

typedef struct {
    td_string name; /* relative to the folder, as the pipeline spells it */
    td_string content;
} td_named_file;

/* What has been read from a folder, so that all the constants that name a file share one copy and one index. */
typedef struct {
    td_buffer files;   /* of td_named_file, under their real paths */
    td_buffer tensors; /* see constants.c */
} td_file_cache;

typedef struct {
    const char *path; /* real, with no links in it; NULL if the files are in memory */
    const td_named_file *files;
    size_t file_count;
    td_file_cache *loaded; /* shared by pipelines that load into one arena; NULL for a pipeline on its own */
} td_folder;

/* The content is in the arena, at the same address each time. Refuses a name that leads out of the folder.
 * folder->loaded must be set. */
td_status td_folder_read(const td_folder *folder, td_string name, td_string *content, td_arena *arena, td_error *err);

#include "core/stored/folder.h"

#include "core/io/file.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool is_inside(const char *path, const char *folder) {
    size_t size = strlen(folder);
    bool is_root = size == 1;
    return strncmp(path, folder, size) == 0 && (path[size] == '/' || is_root);
}

static td_status read_from_disk(const char *folder, td_string name, td_string *content, td_arena *arena,
                                td_error *err) {
    char path[PATH_MAX], real[PATH_MAX];
    int size = name.size < PATH_MAX ? snprintf(path, sizeof path, "%s/%.*s", folder, (int)name.size, name.bytes) : -1;
    if (size < 0 || size >= PATH_MAX || td_starts_with(name, "/") || memchr(name.bytes, '\0', name.size))
        return td_fail(err, TD_ERR_ARG, NULL, "%s must be a relative path inside the pipeline folder",
                       td_quote(name).text);
    if (realpath(path, real) && !is_inside(real, folder))
        return td_fail(err, TD_ERR_ARG, NULL, "%s leads outside the pipeline folder", td_quote(name).text);
    struct stat about;
    if (stat(path, &about) == 0 && !S_ISREG(about.st_mode))
        return td_fail(err, TD_ERR_ARG, NULL, "%s is not a regular file", td_quote(name).text);
    return td_file_read(path, content, arena, err);
}

td_status td_folder_read(const td_folder *folder, td_string name, td_string *content, td_arena *arena, td_error *err) {
    if (folder->path) return read_from_disk(folder->path, name, content, arena, err);
    for (const td_named_file *file = folder->files; file < folder->files + folder->file_count; file++) {
        if (!td_string_equal(file->name, name)) continue;
        td_buffer copy = {.expected = file->content.size};
        TD_TRY(td_buffer_append(&copy, file->content.bytes, file->content.size, arena, err));
        *content = td_buffer_text(&copy);
        return TD_OK;
    }
    return td_fail(err, TD_ERR_NOT_FOUND, NULL, "cannot read %s: no such file was given", td_quote(name).text);
}

#include "core/stored/folder.h"

#include "core/io/file.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static const td_named_file *find(const td_named_file *files, size_t count, td_string name) {
    for (size_t i = 0; i < count; i++)
        if (td_string_equal(files[i].name, name)) return &files[i];
    return NULL;
}

static td_status copy(td_string text, td_string *copied, td_arena *arena, td_error *err) {
    td_buffer buffer = {.expected = text.size};
    TD_TRY(td_buffer_append(&buffer, text.bytes, text.size, arena, err));
    *copied = td_buffer_text(&buffer);
    return TD_OK;
}

/* Sets `real`, which has room for PATH_MAX. */
static td_status locate_on_disk(const char *folder, td_string name, char *real, td_error *err) {
    char path[PATH_MAX];
    int size = name.size < PATH_MAX ? snprintf(path, sizeof path, "%s/%.*s", folder, (int)name.size, name.bytes) : -1;
    if (size < 0 || size >= PATH_MAX || td_starts_with(name, "/") || memchr(name.bytes, '\0', name.size))
        return td_fail(err, TD_ERR_ARG, NULL, "%s must be a relative path inside the pipeline folder",
                       td_quote(name).text);
    if (!realpath(path, real)) return td_fail_to_read(path, err);
    if (!td_is_inside_folder(real, folder))
        return td_fail(err, TD_ERR_ARG, NULL, TD_PLAIN " leads outside the pipeline folder", td_quote(name).text);
    struct stat about;
    if (stat(real, &about) == 0 && !S_ISREG(about.st_mode))
        return td_fail(err, TD_ERR_ARG, NULL, TD_PLAIN " is not a regular file", td_quote(name).text);
    return TD_OK;
}

static td_status read_from_memory(const td_folder *folder, td_string name, td_string *content, td_arena *arena,
                                  td_error *err) {
    const td_named_file *file = find(folder->files, folder->file_count, name);
    if (file) return copy(file->content, content, arena, err);
    return td_fail(err, TD_ERR_NOT_FOUND, NULL, "cannot read %s: no such file was given", td_quote(name).text);
}

td_status td_folder_read(const td_folder *folder, td_string name, td_string *content, td_arena *arena, td_error *err) {
    char real[PATH_MAX];
    if (folder->path) {
        TD_TRY(locate_on_disk(folder->path, name, real, err));
        name = td_str(real);
    }
    td_buffer *loaded = &folder->loaded->files;
    const td_named_file *known = find((const td_named_file *)loaded->bytes, loaded->size / sizeof *known, name);
    if (known) {
        *content = known->content;
        return TD_OK;
    }
    TD_TRY(folder->path ? td_file_read(real, content, arena, err)
                        : read_from_memory(folder, name, content, arena, err));
    td_named_file file = {.content = *content};
    TD_TRY(copy(name, &file.name, arena, err));
    return td_buffer_append(loaded, &file, sizeof file, arena, err);
}

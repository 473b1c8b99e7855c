#include "core/io/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

td_status td_fail_to_read(const char *path, td_error *err) {
    char reason[128];
    return td_fail(err, TD_ERR_NOT_FOUND, NULL, "cannot read " TD_PLAIN ": " TD_PLAIN, path,
                   strerror_r(errno, reason, sizeof reason));
}

static td_status read_all(int file, const char *path, td_buffer *buffer, td_arena *arena, td_error *err) {
    struct stat about;
    if (fstat(file, &about) == 0 && S_ISREG(about.st_mode)) buffer->expected = (size_t)about.st_size;
    for (;;) {
        char piece[64 << 10];
        ssize_t size = read(file, piece, sizeof piece);
        if (size == 0) return TD_OK;
        if (size < 0 && errno != EINTR) return td_fail_to_read(path, err);
        if (size > 0) TD_TRY(td_buffer_append(buffer, piece, (size_t)size, arena, err));
    }
}

td_status td_file_read(const char *path, td_string *content, td_arena *arena, td_error *err) {
    int file = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) return td_fail_to_read(path, err);
    td_buffer buffer = {0};
    td_status status = read_all(file, path, &buffer, arena, err);
    close(file);
    *content = td_buffer_text(&buffer);
    return status;
}

bool td_has_extension(td_string path, const char *extension) {
    size_t size = strlen(extension);
    return path.size > size && td_equal_ignoring_case((td_string){path.bytes + path.size - size, size}, extension);
}

bool td_is_inside_folder(const char *path, const char *folder) {
    size_t size = strlen(folder);
    bool is_root = size == 1;
    return strncmp(path, folder, size) == 0 && (path[size] == '/' || is_root);
}

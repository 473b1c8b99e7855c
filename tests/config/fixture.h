/* cmocka, and a scratch folder that lasts for one group of tests. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

static inline void assert_mentions(const char *message, const char *part) {
    if (!strstr(message, part)) fail_msg("\"%s\" does not mention \"%s\"", message, part);
}

static inline int enter_scratch_folder(void **state) {
    static char folder[] = "/tmp/tensord-config-XXXXXX";
    *state = mkdtemp(folder);
    return *state ? chdir(folder) : -1;
}

static inline int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static inline int remove_scratch_folder(void **state) {
    return nftw(*state, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

/* Makes the folders on the way too. */
static inline void write_bytes(const char *path, const char *bytes, size_t size) {
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        char folder[PATH_MAX];
        (void)snprintf(folder, sizeof folder, "%.*s", (int)(slash - path), path);
        mkdir(folder, 0700);
    }
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

static inline void write_text(const char *path, const char *text) {
    write_bytes(path, text, strlen(text));
}

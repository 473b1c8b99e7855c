#include "server/runtime/descriptors.h"

#include <fcntl.h>
#include <stdbool.h>
#include <sys/resource.h>
#include <unistd.h>

static bool is_free(int descriptor) {
    return fcntl(descriptor, F_GETFD) < 0;
}

void td_hold_closed_streams(void) {
    /* open takes the lowest free number, which is this one. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (is_free(stream)) (void)open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

void td_allow_many_descriptors(void) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files)) return;
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
}

size_t td_free_descriptors(size_t wanted) {
    long limit = sysconf(_SC_OPEN_MAX);
    size_t count = 0;
    for (int descriptor = 0; descriptor < limit && count < wanted; descriptor++) count += is_free(descriptor);
    return count;
}

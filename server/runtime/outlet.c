#include "server/runtime/outlet.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <uv.h>

enum { FLUSH_SECONDS = 1 };

/* Returns how many bytes the stream took. */
static size_t write_all(int stream, const char *bytes, size_t size) {
    size_t done = 0;
    while (done < size) {
        ssize_t count = write(stream, bytes + done, size - done);
        if (count > 0)
            done += (size_t)count;
        else if (count < 0 && errno == EAGAIN)
            poll(&(struct pollfd){.fd = stream, .events = POLLOUT}, 1, -1);
        else if (count == 0 || errno != EINTR)
            break;
    }
    return done;
}

/* Called with the lock held. A pipe takes up to PIPE_BUF bytes whole or not at all, so no line is left half written. */
static void write_batch(td_outlet *outlet) {
    char batch[PIPE_BUF];
    size_t waiting = outlet->queued - outlet->written, start = outlet->written % outlet->capacity;
    size_t size = waiting < sizeof batch ? waiting : sizeof batch;
    size_t before_wrap = size < outlet->capacity - start ? size : outlet->capacity - start;
    memcpy(batch, outlet->ring + start, before_wrap);
    memcpy(batch + before_wrap, outlet->ring, size - before_wrap);
    pthread_mutex_unlock(&outlet->lock);

    const char *last_end = memrchr(batch, '\n', size);
    if (last_end) size = (size_t)(last_end + 1 - batch);
    for (size_t i = write_all(outlet->stream, batch, size); i < size; i++)
        if (batch[i] == '\n') atomic_fetch_add(&outlet->dropped, 1);

    pthread_mutex_lock(&outlet->lock);
    outlet->written += size;
}

static void write_for_ever(void *context) {
    td_outlet *outlet = context;
    pthread_mutex_lock(&outlet->lock);
    for (;;) {
        while (outlet->written < outlet->queued) write_batch(outlet);
        outlet->written = outlet->queued = 0; /* so a reader that keeps up leaves most of the ring untouched */
        pthread_cond_broadcast(&outlet->emptied);
        pthread_cond_wait(&outlet->filled, &outlet->lock);
    }
}

td_status td_outlet_start(td_outlet *outlet, td_error *err) {
    /* The thread takes no signal, not even those that a write raises: SIGPIPE, SIGXFSZ and SIGTTOU. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    uv_thread_t thread;
    int failure = uv_thread_create(&thread, write_for_ever, outlet);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure) return td_fail(err, TD_ERR_INTERNAL, NULL, "cannot start a thread: %s", uv_strerror(failure));
    pthread_detach(thread);
    outlet->has_thread = true;
    return TD_OK;
}

static void append(td_outlet *outlet, const char *bytes, size_t size) {
    size_t start = outlet->queued % outlet->capacity;
    size_t before_wrap = size < outlet->capacity - start ? size : outlet->capacity - start;
    memcpy(outlet->ring + start, bytes, before_wrap);
    memcpy(outlet->ring, bytes + before_wrap, size - before_wrap);
    outlet->queued += size;
}

void td_outlet_put(td_outlet *outlet, const char *line) {
    size_t size = strlen(line);
    pthread_mutex_lock(&outlet->lock);
    if (size < outlet->capacity - (outlet->queued - outlet->written)) {
        append(outlet, line, size);
        append(outlet, "\n", 1);
        pthread_cond_signal(&outlet->filled);
    } else {
        atomic_fetch_add(&outlet->dropped, 1);
    }
    pthread_mutex_unlock(&outlet->lock);
}

void td_outlet_flush(td_outlet *outlet) {
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += FLUSH_SECONDS;
    pthread_mutex_lock(&outlet->lock);
    while (outlet->written < outlet->queued) {
        if (!outlet->has_thread)
            write_batch(outlet);
        else if (pthread_cond_timedwait(&outlet->emptied, &outlet->lock, &deadline))
            break;
    }
    pthread_mutex_unlock(&outlet->lock);
}

/* Lines on their way to a standard stream. A thread of its own writes them, so a reader that stalls holds up nothing
 * else. O_NONBLOCK would not do: it changes the stream for every process that shares it, and files ignore it. */
#pragma once

#include "core/base/error.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct {
    int stream;
    atomic_uint_least64_t dropped; /* lines that found no room, or that the stream refused */

    pthread_mutex_t lock; /* for the rest; never held during a write */
    pthread_cond_t filled, emptied;
    char *ring;
    size_t capacity;
    uint64_t queued, written; /* bytes since the start */
    bool has_thread;
} td_outlet;

/* The initializer of a static outlet, whose lines wait in the static `array`. */
#define TD_OUTLET(descriptor, array)                                                                                   \
    {                                                                                                                  \
        .stream = (descriptor), .lock = PTHREAD_MUTEX_INITIALIZER, .filled = PTHREAD_COND_INITIALIZER,                 \
        .emptied = PTHREAD_COND_INITIALIZER, .ring = (array), .capacity = sizeof(array)                                \
    }

/* Starts the thread, which lasts as long as the process. */
td_status td_outlet_start(td_outlet *outlet, td_error *err);
/* Queues the line and a line end, or drops it. Thread-safe. */
void td_outlet_put(td_outlet *outlet, const char *line);
/* Before an exit: waits a second at most for what is queued. An outlet that was never started is written here. */
void td_outlet_flush(td_outlet *outlet);

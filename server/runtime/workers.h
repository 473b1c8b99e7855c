/* The pool of threads that runs exchanges. Its queue is bounded, a task can be withdrawn, and large jobs leave a worker
 * to the others. libuv's own pool has none of that, and aborts the process if a thread cannot start. Thread-safe. */
#pragma once

#include "api/http/exchange.h"
#include "api/service.h"
#include "server/runtime/list.h"

#include <uv.h>

typedef struct td_task {
    td_node node;
    td_exchange *exchange;
    void (*done)(struct td_task *task); /* on a worker's thread, once the reply is set */
    bool large, waiting;
    atomic_bool abandoned; /* its client has left, so the job stops at its next poll */
    uint64_t queued_ns, waited_ns;
} td_task;

typedef struct {
    pthread_mutex_t lock;
    td_node small_tasks, large_tasks;   /* those that wait, each list in order of queued_ns */
    size_t size, busy, busy_with_large; /* threads: busy_with_large <= busy <= size */
    size_t waiting, max_waiting;        /* tasks, in both lists together */
    td_node starting;                   /* tasks that count as busy, and that an idle thread is about to take */
    pthread_cond_t has_news;            /* of `starting` or `stopping` */
    bool stopping;
    uv_thread_t *threads;
    size_t thread_count; /* of those that have started */
} td_workers;

/* Call td_workers_stop afterwards, whatever the result. */
td_status td_workers_start(td_workers *workers, size_t size, size_t max_waiting, td_error *err);
/* Once no task is left. Takes a zeroed td_workers too. */
void td_workers_stop(td_workers *workers);

/* `work` is the least that the job is known to need. */
td_status td_workers_submit(td_workers *workers, td_task *task, uint64_t work, td_error *err);
/* True if the task was still waiting, and now never runs. */
bool td_workers_withdraw(td_workers *workers, td_task *task);
size_t td_workers_waiting(td_workers *workers);

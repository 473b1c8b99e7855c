/* Runs exchanges on libuv's pool, behind a queue of our own: it is bounded, a task can be withdrawn, and large jobs
 * leave a worker to the others. Thread-safe. */
#pragma once

#include "api/http/exchange.h"
#include "api/service/service.h"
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
} td_workers;

void td_workers_init(td_workers *workers, size_t size, size_t max_waiting);

/* `work` is the least that the job is known to need. */
td_status td_workers_submit(td_workers *workers, uv_loop_t *loop, td_task *task, uint64_t work, td_error *err);
/* True if the task was still waiting, and now never runs. */
bool td_workers_withdraw(td_workers *workers, td_task *task);
size_t td_workers_waiting(td_workers *workers);

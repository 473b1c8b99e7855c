#include "server/runtime/workers.h"

#include "api/answer.h"
#include "api/http/problem.h"

#include <stdlib.h>

enum { LARGE_WORK = 32 << 20 }; /* some tens of milliseconds */

/* Holds one of the pool's threads for as long as there are tasks that it may take. */
typedef struct {
    uv_work_t work;
    td_workers *workers;
    td_task *first;
} shift;

void td_workers_init(td_workers *workers, size_t size, size_t max_waiting) {
    *workers = (td_workers){.lock = PTHREAD_MUTEX_INITIALIZER, .size = size, .max_waiting = max_waiting};
    td_list_init(&workers->small_tasks);
    td_list_init(&workers->large_tasks);
}

/* Large tasks leave one thread to the small ones, unless the pool has no other. */
static bool has_room_for_large(const td_workers *workers) {
    return workers->busy_with_large == 0 || workers->busy_with_large + 1 < workers->size;
}

static void enqueue(td_workers *workers, td_task *task) {
    td_node *lane = task->large ? &workers->large_tasks : &workers->small_tasks;
    td_list_append(lane, &task->node);
    task->waiting = true;
    workers->waiting++;
}

static void dequeue(td_workers *workers, td_task *task) {
    td_list_remove(&task->node);
    task->waiting = false;
    workers->waiting--;
}

static td_task *head_of(td_node *lane) {
    return td_list_is_empty(lane) ? NULL : TD_ITEM(lane->next, td_task, node);
}

/* Ends a task's turn, and returns the longest-waiting one that may run. NULL ends the shift. A task that has outgrown
 * its turn goes back in the queue, or is `refused` if it would have to wait and has no place. */
static td_task *next_task(td_workers *workers, td_task *ended, bool outgrown, bool *refused) {
    pthread_mutex_lock(&workers->lock);
    if (ended->large) workers->busy_with_large--;
    if (outgrown) {
        ended->large = true;
        ended->queued_ns = td_now_ns();
        enqueue(workers, ended);
    }
    td_task *next = head_of(&workers->small_tasks);
    td_task *large = has_room_for_large(workers) ? head_of(&workers->large_tasks) : NULL;
    if (large && (!next || large->queued_ns < next->queued_ns)) next = large;
    if (next) {
        dequeue(workers, next);
        if (next->large) workers->busy_with_large++;
    } else {
        workers->busy--;
    }
    *refused = outgrown && workers->waiting > workers->max_waiting;
    if (*refused) dequeue(workers, ended);
    pthread_mutex_unlock(&workers->lock);
    return next;
}

/* False if the task turned out to be large. */
static bool run_task(const td_workers *workers, td_task *task) {
    td_exchange *exchange = task->exchange;
    uint64_t now = td_now_ns(), work;
    task->waited_ns += now - task->queued_ns;
    if (now > exchange->arena.work.deadline_ns) {
        td_reply_timeout(exchange, TD_ERR_TIMEOUT, "waiting for a worker");
        return true;
    }
    exchange->arena.work.cancelled = &task->abandoned;
    bool may_run_long = task->large || workers->size == 1;
    td_work_allow(&exchange->arena.work, may_run_long ? TD_UNLIMITED : LARGE_WORK);
    td_status status = td_answer(exchange, &work);
    if (status == TD_OK && td_now_ns() > exchange->arena.work.deadline_ns)
        td_reply_timeout(exchange, TD_ERR_TIMEOUT, "running");
    return status != TD_DEFERRED;
}

static td_status fail_for_full_queue(const td_workers *workers, td_error *err) {
    return td_fail(err, TD_ERR_BUSY, NULL,
                   "the workers are busy and the %zu places of --max-queue are taken; try again", workers->max_waiting);
}

static void refuse(const td_workers *workers, td_task *task) {
    td_error err;
    (void)fail_for_full_queue(workers, &err);
    td_reply_problem(task->exchange, &err);
}

static void work_shift(uv_work_t *work) {
    shift *self = TD_ITEM(work, shift, work);
    /* `task` is in neither list, and this thread alone has it. Its owner may free it as soon as it hears that it is
     * done, so that comes last. */
    td_task *task = self->first;
    while (task) {
        bool done = run_task(self->workers, task), refused;
        td_task *next = next_task(self->workers, task, !done, &refused);
        if (refused) refuse(self->workers, task);
        if (done || refused) task->done(task);
        task = next;
    }
}

static void end_shift(uv_work_t *work, int status) {
    (void)status;
    free(TD_ITEM(work, shift, work));
}

td_status td_workers_submit(td_workers *workers, uv_loop_t *loop, td_task *task, uint64_t work, td_error *err) {
    task->large = work > LARGE_WORK;
    task->queued_ns = td_now_ns();
    pthread_mutex_lock(&workers->lock);
    bool has_thread = workers->busy < workers->size && (!task->large || has_room_for_large(workers));
    shift *started = has_thread ? malloc(sizeof *started) : NULL;
    bool waits = !has_thread && workers->waiting < workers->max_waiting;
    if (waits) enqueue(workers, task);
    if (started) {
        workers->busy++;
        if (task->large) workers->busy_with_large++;
    }
    pthread_mutex_unlock(&workers->lock);
    if (started) {
        *started = (shift){.workers = workers, .first = task};
        uv_queue_work(loop, &started->work, work_shift, end_shift);
    }
    return started || waits ? TD_OK : fail_for_full_queue(workers, err);
}

bool td_workers_withdraw(td_workers *workers, td_task *task) {
    pthread_mutex_lock(&workers->lock);
    bool waiting = task->waiting;
    if (waiting) dequeue(workers, task);
    pthread_mutex_unlock(&workers->lock);
    return waiting;
}

size_t td_workers_waiting(td_workers *workers) {
    pthread_mutex_lock(&workers->lock);
    size_t waiting = workers->waiting;
    pthread_mutex_unlock(&workers->lock);
    return waiting;
}

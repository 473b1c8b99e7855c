#include "server/runtime/pool.h"

#include <stdlib.h>
#include <sys/resource.h>

/* The pool's threads take the limit on the stack before libuv 1.45, and 8 MiB from then on. */
static size_t largest_stack(void) {
    size_t size = 8 << 20;
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY && limit.rlim_cur > size)
        size = limit.rlim_cur;
    return size;
}

static void pass_gate(void *gate) {
    pthread_mutex_lock(gate);
    pthread_mutex_unlock(gate);
}

/* Has as many threads alive at once as the pool will, and ends them. One more allows for a thread that has been joined,
 * but that the system still counts. */
static td_status rehearse(size_t size, td_error *err) {
    uv_thread_t *threads = calloc(size + 1, sizeof *threads);
    if (!threads) return td_fail(err, TD_ERR_INTERNAL, NULL, "cannot start: out of memory");
    uv_thread_options_t options = {UV_THREAD_HAS_STACK_SIZE, largest_stack()};
    pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
    size_t started = 0;
    int failure = 0;
    pthread_mutex_lock(&gate);
    while (started <= size && !(failure = uv_thread_create_ex(&threads[started], &options, pass_gate, &gate)))
        started++;
    pthread_mutex_unlock(&gate);
    for (size_t i = 0; i < started; i++) uv_thread_join(&threads[i]);
    free(threads);
    if (!failure) return TD_OK;
    return td_fail(err, TD_ERR_INTERNAL, NULL,
                   "only %zu of the %zu threads of --workers could start (%s); ask for fewer, or raise the limit on "
                   "processes or on virtual memory",
                   started ? started - 1 : 0, size, uv_strerror(failure));
}

static void do_nothing(uv_work_t *work) {
    (void)work;
}

td_status td_pool_start(uv_loop_t *idle_loop, size_t size, td_error *err) {
    TD_TRY(rehearse(size, err));
    setenv("UV_THREADPOOL_SIZE", td_phrase_of("%zu", size).text, 1);
    uv_work_t first;
    uv_queue_work(idle_loop, &first, do_nothing, NULL);
    uv_run(idle_loop, UV_RUN_DEFAULT);
    return TD_OK;
}

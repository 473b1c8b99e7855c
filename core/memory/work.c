#include "core/memory/work.h"

#include <time.h>

/* Machines differ and threads are preempted, so a job that declared its work honestly may take this much longer. */
enum { CLOCK_SLACK = 4 };

static uint64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

uint64_t td_now_ns(void) {
    return read_clock(CLOCK_MONOTONIC);
}

uint64_t td_thread_cpu_ns(void) {
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

td_work td_work_make(const char *deadline_name) {
    return (td_work){.allowance = TD_UNLIMITED,
                     .deadline_ns = TD_UNLIMITED,
                     .deadline_name = deadline_name,
                     .time_allowed_ns = TD_UNLIMITED};
}

void td_work_allow(td_work *work, uint64_t allowance) {
    work->allowance = allowance;
    work->time_allowed_ns = td_size_mul(allowance, CLOCK_SLACK);
    work->first_poll_ns = 0;
    work->unpolled = 0;
}

static td_status defer(td_error *err) {
    return td_fail(err, TD_DEFERRED, NULL, "deferred");
}

td_status td_work_charge(td_work *work, uint64_t units, td_error *err) {
    work->charged = td_size_add(work->charged, units);
    if (work->charged > work->allowance) return defer(err);
    return td_work_progress(work, units, err);
}

td_status td_work_foresee(const td_work *work, uint64_t units, td_error *err) {
    return td_size_add(work->charged, units) > work->allowance ? defer(err) : TD_OK;
}

static bool is_stopped(td_stopper *stopper) {
    enum { NS_BETWEEN_CHECKS = 50 * 1000 * 1000 };
    if (stopper->stopped) return true;
    uint64_t now = read_clock(CLOCK_MONOTONIC_COARSE); /* a few milliseconds off, and several times quicker */
    if (!stopper->asked_ns) stopper->asked_ns = now;
    if (now - stopper->asked_ns < NS_BETWEEN_CHECKS) return false;
    stopper->stopped = stopper->check(stopper->context);
    stopper->asked_ns = read_clock(CLOCK_MONOTONIC_COARSE); /* the check may have waited for a lock */
    return stopper->stopped;
}

td_status td_work_poll(td_work *work, td_error *err) {
    work->unpolled = 0;
    if (work->cancelled && atomic_load_explicit(work->cancelled, memory_order_relaxed))
        return td_fail(err, TD_ERR_TIMEOUT, NULL, "the caller no longer waits for the result");
    if (work->stopper.check && is_stopped(&work->stopper))
        return td_fail(err, TD_ERR_TIMEOUT, NULL, "the run was interrupted");
    if (work->deadline_ns == TD_UNLIMITED && work->time_allowed_ns == TD_UNLIMITED) return TD_OK;

    uint64_t now = td_now_ns();
    if (now > work->deadline_ns)
        return td_fail(err, TD_ERR_TIMEOUT, NULL, "the request took longer than " TD_PLAIN, work->deadline_name);
    if (!work->first_poll_ns) work->first_poll_ns = now;
    return now - work->first_poll_ns > work->time_allowed_ns ? defer(err) : TD_OK;
}

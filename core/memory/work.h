/* The time that one job may take, in units of about a nanosecond. Moving a byte counts as one, which is what it costs
 * on a fresh page; so an owner whose limit is in bytes, as the server's for running on its loop is, allows one unit for
 * each byte.
 *
 * Charge what is known before doing it, so that a large job is deferred whole, and not run partly twice. Then poll in
 * long loops, since a charge is only an estimate. Both may stop the job:
 *   TD_DEFERRED     it has outgrown its allowance, and its owner starts it again with a larger one;
 *   TD_ERR_TIMEOUT  its deadline has passed, or its caller has left. */
#pragma once

#include "core/base/error.h"

#include <stdatomic.h>

#define TD_UNLIMITED UINT64_MAX

enum { TD_TILE = 4096 }; /* elements between polls: enough to hide the clock's cost, and at worst a few milliseconds */

/* Asked about every 50 ms, on the job's own thread. True stops the job, and it is not asked again. */
typedef bool td_stop_check(void *context);

typedef struct {
    td_stop_check *check; /* may be NULL */
    void *context;
    uint64_t asked_ns; /* when it last answered, or else the first poll; 0 until then */
    bool stopped;
} td_stopper;

typedef struct {
    uint64_t charged, allowance;
    uint64_t deadline_ns;         /* on td_now_ns */
    const atomic_bool *cancelled; /* may be NULL; any thread sets it once nobody waits for the result */
    const char *deadline_name;    /* for the message */
    td_stopper stopper;           /* for an owner that has no other thread to set `cancelled` */

    uint64_t time_allowed_ns; /* on the real clock, from the first poll; so a small job never reads the clock */
    uint64_t first_poll_ns;   /* 0 until then */
    uint64_t unpolled;        /* work since the last poll */
} td_work;

uint64_t td_now_ns(void);
uint64_t td_thread_cpu_ns(void);

/* With no deadline, and no end to its allowance. */
td_work td_work_make(const char *deadline_name);
/* Starts an attempt, which is deferred once `allowance` is charged in all, or once a few times as long has really
 * passed. Setting the field alone limits the charges only, so that the outcome does not depend on the machine. */
void td_work_allow(td_work *work, uint64_t allowance);

/* Counts work that is about to be done. Many small charges poll now and then. */
td_status td_work_charge(td_work *work, uint64_t units, td_error *err);
/* Defers the job now if `units` more would, and charges nothing. */
td_status td_work_foresee(const td_work *work, uint64_t units, td_error *err);
/* Looks at the clock and the cancel flag, which takes some tens of nanoseconds. */
td_status td_work_poll(td_work *work, td_error *err);

/* Sizes that stick at the maximum, which no limit admits, where they would wrap. */
static inline uint64_t td_size_add(uint64_t a, uint64_t b) {
    return __builtin_add_overflow(a, b, &a) ? UINT64_MAX : a;
}

static inline uint64_t td_size_mul(uint64_t a, uint64_t b) {
    return __builtin_mul_overflow(a, b, &a) ? UINT64_MAX : a;
}

/* For a loop whose turns differ in size, and are charged already: notes that about `units` more are done, and polls
 * when they add up. */
static inline td_status td_work_progress(td_work *work, uint64_t units, td_error *err) {
    enum { UNITS_BETWEEN_POLLS = 64 << 10 };
    work->unpolled = td_size_add(work->unpolled, units);
    return work->unpolled < UNITS_BETWEEN_POLLS ? TD_OK : td_work_poll(work, err);
}

/* The items [first, end) of a longer run. */
typedef struct {
    size_t first, end;
} td_tile;

static inline td_tile td_tile_from(size_t first, size_t count) {
    return (td_tile){first, count - first > TD_TILE ? first + TD_TILE : count};
}

/* Runs the statement that follows for each tile of [0, count). Polls between tiles, and returns a failure from the
 * enclosing function. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TD_WORK_TILES(tile, count, work, err)                                                                          \
    for (td_tile tile = td_tile_from(0, count); tile.first < tile.end; tile = td_tile_from(tile.end, count))           \
        if (tile.first > 0 && td_work_poll(work, err) != TD_OK)                                                        \
            return td_failure(err);                                                                                    \
        else
// NOLINTEND(bugprone-macro-parentheses)

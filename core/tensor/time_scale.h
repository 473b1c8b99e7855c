/* What the int64 elements of a tensor of times count. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Instants and dates count from 1970-01-01T00:00 UTC. */
typedef enum { TD_NOT_TIMES, TD_INSTANTS, TD_DATES, TD_DURATIONS } td_time_kind;

typedef enum {
    TD_YEARS,
    TD_MONTHS,
    TD_WEEKS,
    TD_DAYS,
    TD_HOURS,
    TD_MINUTES,
    TD_SECONDS,
    TD_MILLISECONDS,
    TD_MICROSECONDS,
    TD_NANOSECONDS,
    TD_PICOSECONDS,
    TD_FEMTOSECONDS,
    TD_ATTOSECONDS,
    TD_TICK_COUNT,
} td_tick;

typedef struct {
    td_time_kind kind;
    td_tick tick;
    uint32_t multiple; /* the ticks in one count; 0 if the format gives no unit, so that only gaps can be read */
    bool is_zoned;     /* else instants are what some unnamed clock shows */
} td_time_scale;

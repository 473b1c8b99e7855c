/* Time zones, by the names that the zone data lists. Times are in seconds since 1970, and offsets in seconds east of
 * UTC. */
#pragma once

#include "core/op/op.h"
#include "core/ops/time/zone_rules.h"

/* To search the rules for each time is slow when times are unsorted. So their answers from 1901 to 2106 are kept in a
 * table, by periods of 48 days. */
enum { TD_PERIOD_BITS = 22, TD_PERIOD_COUNT = 1536 };
#define TD_FIRST_PERIOD_START ((int64_t)INT32_MIN)
#define TD_MANY_CHANGES INT64_MIN

typedef struct {
    int64_t change;     /* the only one in the period or within a day of it; or INT64_MAX; or TD_MANY_CHANGES */
    int32_t offsets[2]; /* before it, and from it on */
} td_zone_period;

typedef struct {
    const td_zone_rules *rules;
    uint16_t places[TD_PERIOD_COUNT]; /* of each period in `periods`, in bytes; most have no change, and share one */
    td_zone_period periods[];
} td_zone;

/* The work of finding one offset, between that of the table and that of the rules. */
enum { TD_ZONE_OFFSET_COST = 30 };

/* For `infer`: the zone that a text arg names, which lasts as long as the process. NULL for UTC, which is the default
 * and needs no zone data. */
td_status td_call_zone(td_call *call, size_t arg, const td_zone **zone);

/* NULL if the table has no answer. */
static inline const td_zone_period *td_zone_period_of(const td_zone *zone, int64_t time) {
    uint64_t index = ((uint64_t)time - (uint64_t)TD_FIRST_PERIOD_START) >> TD_PERIOD_BITS;
    if (index >= TD_PERIOD_COUNT) return NULL;
    const td_zone_period *period = (const void *)((const char *)zone->periods + zone->places[index]);
    return period->change != TD_MANY_CHANGES ? period : NULL;
}

static inline int32_t td_period_offset(const td_zone_period *period, int64_t instant) {
    return period->offsets[instant >= period->change];
}

static inline int32_t td_zone_offset(const td_zone *zone, int64_t instant) {
    const td_zone_period *period = td_zone_period_of(zone, instant);
    return period ? td_period_offset(period, instant) : td_zone_rules_offset(zone->rules, instant);
}

/* As td_zone_rules_local_offset. */
static inline int32_t td_zone_local_offset(const td_zone *zone, int64_t local) {
    const td_zone_period *period = td_zone_period_of(zone, local);
    if (!period) return td_zone_rules_local_offset(zone->rules, local);
    int32_t greater = period->offsets[0] > period->offsets[1] ? period->offsets[0] : period->offsets[1];
    return period->offsets[local - greater >= period->change];
}

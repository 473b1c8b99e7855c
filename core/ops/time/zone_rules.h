/* C's view of cctz, whose header is C++. Times are in seconds since 1970, and offsets in seconds east of UTC. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct td_zone_rules td_zone_rules;

/* For zone.c alone: cctz opens any path that it is given, remembers every name for ever, and takes a lock. The rules
 * last as long as the process. NULL if they cannot be loaded. */
const td_zone_rules *td_zone_rules_load(const char *name);

/* These take no lock. */
int32_t td_zone_rules_offset(const td_zone_rules *rules, int64_t instant);
/* Of a time on the zone's clocks. One that is repeated or skipped has the offset from before the change. */
int32_t td_zone_rules_local_offset(const td_zone_rules *rules, int64_t local);
/* The first change after `instant`, or INT64_MAX. */
int64_t td_zone_rules_next_change(const td_zone_rules *rules, int64_t instant);

#ifdef __cplusplus
}
#endif

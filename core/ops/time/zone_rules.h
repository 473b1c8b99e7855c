/* A zone's offsets, from its TZif file (RFC 8536), slim or fat. Debian 12's cctz and Abseil both misread slim files,
 * and keep 400 years of changes for each zone. Times are in seconds since 1970, and offsets in seconds east of UTC. */
#pragma once

#include "core/base/text.h"

typedef struct td_zone_rules td_zone_rules;

/* The result is for free(). NULL if the file is damaged, which sets *is_damaged, or if there is no memory. */
td_zone_rules *td_zone_rules_read(td_string file, bool *is_damaged);

int32_t td_zone_rules_offset(const td_zone_rules *rules, int64_t instant);
/* What the clocks are called then, such as EST. */
const char *td_zone_rules_name(const td_zone_rules *rules, int64_t instant);
/* The next two are for the years 0 to 10000. */
/* Of a time on the zone's clocks. One that is repeated or skipped has the offset from before the change. */
int32_t td_zone_rules_local_offset(const td_zone_rules *rules, int64_t local);
/* The first change of the offset or the name after `instant`, or INT64_MAX. */
int64_t td_zone_rules_next_change(const td_zone_rules *rules, int64_t instant);

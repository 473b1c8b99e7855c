/* The rule that ends a zone file and holds ever after, written as POSIX's TZ: "CET-1CEST,M3.5.0,M10.5.0/3". */
#pragma once

#include "core/base/text.h"

enum { TD_ZONE_NAME_ROOM = 16 }; /* for one such as CEST or +0545, with its NUL */

typedef struct {
    char form; /* 'M': a weekday of a month; 'J': a day from 1 that never counts 29 February; 0: a day from 0 */
    int month, week, day; /* week 5 is the last, and weekday 0 is Sunday */
    int32_t second;       /* on the clock before the change; it may lie on another day */
} td_yearly_change;

typedef struct {
    int32_t standard, summer; /* offsets; the same if there are no changes */
    td_yearly_change start, end;
    char standard_name[TD_ZONE_NAME_ROOM], summer_name[TD_ZONE_NAME_ROOM];
} td_yearly_rule;

bool td_read_yearly_rule(td_string text, td_yearly_rule *rule);
int32_t td_yearly_offset(const td_yearly_rule *rule, int64_t instant);
/* The first change after `instant`, which is in the years 0 to 10000; or INT64_MAX. */
int64_t td_yearly_next_change(const td_yearly_rule *rule, int64_t instant);

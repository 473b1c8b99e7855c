/* pandas' periods, which are stored as counts since 1970, as the text that pandas writes for them. */
#pragma once

#include "core/base/text.h"

typedef enum { TD_PERIOD_YEARS, TD_PERIOD_QUARTERS, TD_PERIOD_MONTHS, TD_PERIOD_WEEKS, TD_PERIOD_TICKS } td_period_kind;

typedef struct {
    td_period_kind kind;
    int last_weekday;    /* of a week, with Sunday as 0 */
    int64_t ticks_a_day; /* of days, and of anything shorter */
} td_period;

enum { TD_PERIOD_ROOM = 96 };

/* Takes a frequency such as "M", "15min" or "W-SUN". */
bool td_parse_period(td_string frequency, td_period *period);
/* Writes in `room`, which has TD_PERIOD_ROOM bytes. */
td_string td_format_period(char *room, td_period period, int64_t count);

/* What a day since 1970 is called, beside its date. */
#pragma once

#include "core/base/calendar.h"
#include "core/base/inline.h"

#include <stddef.h>

enum { TD_THURSDAY = 3 }; /* which day 0 was */

static const char *const td_month_names[] = {"January", "February",  "March",   "April",    "May",      "June", "July",
                                             "August",  "September", "October", "November", "December", NULL};
static const char *const td_weekday_names[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                               "Friday", "Saturday", "Sunday",    NULL};

/* Monday is 0. */
static inline int64_t td_weekday_of(int64_t day) {
    return td_floor_remainder(day + TD_THURSDAY, 7);
}

TD_INLINE uint32_t td_days_since_new_year(int64_t day) {
    return (uint32_t)(day - td_day_of_date((td_date){td_date_of_day(day).year, 1, 1}));
}

/* An ISO week goes by its Thursday. */
static inline int64_t td_thursday_of(int64_t day) {
    return day - td_weekday_of(day) + TD_THURSDAY;
}

TD_INLINE uint32_t td_iso_week_of(int64_t day) {
    return td_days_since_new_year(td_thursday_of(day)) / 7 + 1;
}

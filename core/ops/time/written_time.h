/* A time as text gives it, and the pieces that ISO 8601 and strptime's formats share. */
#pragma once

#include "core/base/calendar.h"
#include "core/base/text.h"

typedef struct {
    int64_t seconds; /* since 1970, on the clock that the text was read from */
    int32_t nanoseconds;
    int32_t offset; /* of that clock, in seconds east of UTC */
    bool has_offset;
} td_written_time;

typedef enum { TD_TIME_READ, TD_TIME_MALFORMED, TD_TIME_IMPOSSIBLE, TD_TIME_OUT_OF_RANGE } td_time_outcome;

/* The value of two digits, or -1. */
static inline int td_two_digits(const char *at) {
    return td_is_digit(at[0]) && td_is_digit(at[1]) ? (at[0] - '0') * 10 + (at[1] - '0') : -1;
}

/* No field is negative. */
static inline td_time_outcome td_set_clock(td_written_time *time, td_date date, int hour, int minute, int second) {
    if (date.year < 1 || date.month < 1 || date.month > 12 || date.day < 1 || hour > 23 || minute > 59 || second > 59)
        return TD_TIME_IMPOSSIBLE;
    if (date.day > 28 && date.day > td_days_in_month(date.year, date.month)) return TD_TIME_IMPOSSIBLE;
    int second_of_day = hour * TD_HOUR + minute * TD_MINUTE + second;
    time->seconds = td_day_of_date(date) * TD_DAY + second_of_day;
    return TD_TIME_READ;
}

/* These return the end of what they have read, or NULL if it is not there. */

/* The digits after a decimal point: up to 18, of which 9 count. */
static inline const char *td_read_fraction(const char *at, const char *end, td_written_time *time) {
    static const int32_t worth[18] = {100000000, 10000000, 1000000, 100000, 10000, 1000, 100, 10, 1};
    size_t count = 0;
    for (; at < end && count < sizeof worth / sizeof *worth && td_is_digit(*at); at++)
        time->nanoseconds += (*at - '0') * worth[count++];
    return count ? at : NULL;
}

/* Z, +02:00 or +0200. */
static inline const char *td_read_offset(const char *at, const char *end, td_written_time *time) {
    time->has_offset = true;
    if (at < end && *at == 'Z') return at + 1;
    if (end - at < 5 || (*at != '+' && *at != '-')) return NULL;
    const char *minutes_at = at + 3 + (at[3] == ':');
    if (end - minutes_at < 2) return NULL;
    int hours = td_two_digits(at + 1), minutes = td_two_digits(minutes_at);
    if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59) return NULL;
    time->offset = (*at == '-' ? -1 : 1) * (hours * TD_HOUR + minutes * TD_MINUTE);
    return minutes_at + 2;
}

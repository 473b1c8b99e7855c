/* The Gregorian calendar, extended to all years, with no leap seconds. Days count from 1970-01-01. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { TD_MINUTE = 60, TD_HOUR = 60 * TD_MINUTE, TD_DAY = 24 * TD_HOUR, TD_EPOCH_YEAR = 1970 };
/* The calendar repeats after a cycle. */
enum { TD_CYCLE_YEARS = 400, TD_CYCLE_DAYS = 146097 };

typedef enum { TD_NO_UNIT, TD_UNIT_S, TD_UNIT_MS, TD_UNIT_US, TD_UNIT_NS } td_time_unit;

extern const char *const td_time_unit_names[]; /* by td_time_unit, and ends with NULL */

static inline int64_t td_units_in_second(td_time_unit unit) {
    return unit == TD_UNIT_NS ? 1000000000 : unit == TD_UNIT_US ? 1000000 : unit == TD_UNIT_MS ? 1000 : 1;
}

/* `divisor` is positive. With no branch, since signs may come unpredictably. */
static inline int64_t td_floor_divide(int64_t value, int64_t divisor) {
    uint64_t flip = value < 0 ? UINT64_MAX : 0;
    return (int64_t)((((uint64_t)value ^ flip) / (uint64_t)divisor) ^ flip);
}

/* Unsigned, since the multiple below the least values does not fit int64. */
static inline uint32_t td_floor_remainder(int64_t value, uint32_t divisor) {
    return (uint32_t)((uint64_t)value - (uint64_t)td_floor_divide(value, divisor) * divisor);
}

typedef struct {
    int64_t year;
    int month, day; /* from 1 */
} td_date;

static inline bool td_is_leap_year(int64_t year) {
    return year % (year % 100 == 0 ? 400 : 4) == 0;
}

static inline int td_days_in_month(int64_t year, int month) {
    static const uint8_t days[12] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return days[month - 1] + (month == 2 && td_is_leap_year(year));
}

/* The two conversions hold for every day that int64 seconds reach. They count years from 1 March, which puts each leap
 * day last, and makes every five months 153 days long. They count from a cycle so early that nothing is negative. */
#define TD_ORIGIN_CYCLES (INT64_C(1) << 30)
#define TD_ORIGIN_YEAR (-TD_ORIGIN_CYCLES * TD_CYCLE_YEARS)
#define TD_ORIGIN_DAY (-TD_ORIGIN_CYCLES * TD_CYCLE_DAYS - 719468) /* 0000-03-01 is day -719468 */

static inline int64_t td_day_of_date(td_date date) {
    unsigned before_march = date.month < 3;
    uint64_t years = (uint64_t)(date.year - TD_ORIGIN_YEAR) - before_march;
    unsigned months = (unsigned)date.month + 12 * before_march - 3;
    uint64_t days = years * 365 + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5;
    return TD_ORIGIN_DAY + (int64_t)days + date.day - 1;
}

/* The date some days after 1 March of a year that 4 divides, if every fourth year between them is a leap year. */
static inline td_date td_date_after_march(int64_t year, uint32_t days) {
    enum { FOUR_YEARS = 4 * 365 + 1 };
    uint32_t quarter_days = 4 * days + 3;
    uint32_t in_year = quarter_days % FOUR_YEARS / 4;
    uint32_t months = (535 * in_year + 333) >> 14; /* within a year, the same as (5 * in_year + 2) / 153 */
    uint32_t before_march = months >= 10;
    return (td_date){year + quarter_days / FOUR_YEARS + before_march, (int)(months + 3 - 12 * before_march),
                     (int)(in_year - (153 * months + 2) / 5 + 1)};
}

static inline td_date td_date_of_day(int64_t day) {
    /* Most dates are between these, where no leap day is left out, so the century need not be found. */
    enum { MARCH_1900 = -25508, MARCH_2100 = 47541 };
    if (__builtin_expect(day >= MARCH_1900 && day < MARCH_2100, true))
        return td_date_after_march(1900, (uint32_t)(day - MARCH_1900));
    /* A mean century has as many quarter days as a cycle has days. */
    uint64_t quarter_days = 4 * (uint64_t)(day - TD_ORIGIN_DAY) + 3;
    return td_date_after_march(TD_ORIGIN_YEAR + (int64_t)(quarter_days / TD_CYCLE_DAYS * 100),
                               (uint32_t)(quarter_days % TD_CYCLE_DAYS / 4));
}

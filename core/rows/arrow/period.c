#include "core/rows/arrow/period.h"

#include "core/base/calendar.h"
#include "core/base/error.h"

#include <inttypes.h>
#include <stdio.h>

bool td_parse_period(td_string frequency, td_period *period) {
    static const struct {
        const char *name, *name_before_pandas_2_2;
        td_period period;
    } known[] = {
        {"Y", "A", {TD_PERIOD_YEARS}},
        {"Q", "Q", {TD_PERIOD_QUARTERS}},
        {"M", "M", {TD_PERIOD_MONTHS}},
        {"W", "W", {TD_PERIOD_WEEKS}},
        {"D", "D", {TD_PERIOD_TICKS, 0, 1}},
        {"h", "H", {TD_PERIOD_TICKS, 0, 24}},
        {"min", "T", {TD_PERIOD_TICKS, 0, TD_DAY / 60}},
        {"s", "S", {TD_PERIOD_TICKS, 0, TD_DAY}},
        {"ms", "L", {TD_PERIOD_TICKS, 0, TD_DAY * INT64_C(1000)}},
        {"us", "U", {TD_PERIOD_TICKS, 0, TD_DAY * INT64_C(1000000)}},
        {"ns", "N", {TD_PERIOD_TICKS, 0, TD_DAY * INT64_C(1000000000)}},
    };
    static const char *const weekdays[] = {"SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"};
    /* A multiple changes a period's length, but neither its count nor its text. */
    while (frequency.size && td_is_digit(*frequency.bytes))
        frequency = (td_string){frequency.bytes + 1, frequency.size - 1};
    td_string name = td_split(&frequency, '-');
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (!td_string_is(name, known[i].name) && !td_string_is(name, known[i].name_before_pandas_2_2)) continue;
        *period = known[i].period;
        for (int day = 0; frequency.bytes && day < 7; day++)
            if (td_string_is(frequency, weekdays[day])) period->last_weekday = day;
        return true;
    }
    return false;
}

typedef struct {
    int64_t whole, rest;
} quotient;

static quotient floor_divide(int64_t count, int64_t divisor) {
    int64_t rest = count % divisor;
    return (quotient){count / divisor - (rest < 0), rest < 0 ? rest + divisor : rest};
}

/* Whole cycles of the calendar are counted apart, since a count may be any int64. */
static td_phrase date_text(int64_t cycles, int64_t day) {
    td_date date = td_date_of_day(day);
    return td_phrase_of("%" PRId64 "-%02d-%02d", TD_CYCLE_YEARS * cycles + date.year, date.month, date.day);
}

static td_phrase week_text(td_period period, int64_t count) {
    enum { LAST_DAY_OF_WEEK_0 = -4 };
    quotient weeks = floor_divide(count, TD_CYCLE_DAYS / 7);
    int64_t last = 7 * weeks.rest + LAST_DAY_OF_WEEK_0 + period.last_weekday;
    return td_phrase_of("%s/%s", date_text(weeks.whole, last - 6).text, date_text(weeks.whole, last).text);
}

static td_phrase tick_text(int64_t ticks_a_day, int64_t count) {
    quotient ticks = floor_divide(count, ticks_a_day), days = floor_divide(ticks.whole, TD_CYCLE_DAYS);
    td_phrase date = date_text(days.whole, days.rest);
    if (ticks_a_day == 1) return date;
    int64_t a_second = ticks_a_day / TD_DAY;
    int second = (int)(a_second ? ticks.rest / a_second : ticks.rest * (TD_DAY / ticks_a_day));
    td_phrase minute = td_phrase_of("%s %02d:%02d", date.text, second / 3600, second / 60 % 60);
    if (!a_second) return minute;
    /* The leading 1 keeps the fraction's zeros, and is then passed over. */
    td_phrase fraction = td_phrase_of("%" PRId64, a_second + ticks.rest % a_second);
    return td_phrase_of("%s:%02d%s%s", minute.text, second % 60, a_second > 1 ? "." : "", fraction.text + 1);
}

static td_phrase period_text(td_period period, int64_t count) {
    if (period.kind == TD_PERIOD_WEEKS) return week_text(period, count);
    if (period.kind == TD_PERIOD_TICKS) return tick_text(period.ticks_a_day, count);
    if (period.kind == TD_PERIOD_YEARS) return td_phrase_of("%" PRId64, (int64_t)((uint64_t)count + TD_EPOCH_YEAR));
    bool are_months = period.kind == TD_PERIOD_MONTHS;
    quotient years = floor_divide(count, are_months ? 12 : 4);
    return td_phrase_of(are_months ? "%" PRId64 "-%02d" : "%" PRId64 "Q%d", years.whole + TD_EPOCH_YEAR,
                        (int)years.rest + 1);
}

td_string td_format_period(char *room, td_period period, int64_t count) {
    (void)snprintf(room, TD_PERIOD_ROOM, "%.*s", TD_PERIOD_ROOM - 1, period_text(period, count).text);
    return td_str(room);
}

#include "core/ops/time/yearly_rule.h"

#include "core/base/calendar.h"

enum { WEEK = 7, THURSDAY = 4, FIRST_OF_MARCH = 60, MOST_HOURS = 167 };

static bool take(td_string *text, char wanted) {
    if (text->size == 0 || *text->bytes != wanted) return false;
    *text = (td_string){text->bytes + 1, text->size - 1};
    return true;
}

static bool take_number(td_string *text, int least, int most, int *number) {
    size_t size = text->size;
    for (*number = 0; text->size && td_is_digit(*text->bytes) && *number <= most; take(text, *text->bytes))
        *number = *number * 10 + (*text->bytes - '0');
    return text->size < size && *number >= least && *number <= most;
}

/* Letters, or anything within < and >. */
static bool take_name(td_string *text, char name[TD_ZONE_NAME_ROOM]) {
    bool is_quoted = take(text, '<');
    size_t size = 0;
    for (; text->size && size < TD_ZONE_NAME_ROOM - 1; take(text, *text->bytes)) {
        int letter = td_lower_letter(*text->bytes);
        if (is_quoted ? letter == '>' : letter < 'a' || letter > 'z') break;
        name[size++] = *text->bytes;
    }
    name[size] = '\0';
    return is_quoted ? take(text, '>') : size > 0;
}

static bool take_duration(td_string *text, int most_hours, int32_t *duration) {
    bool is_negative = !take(text, '+') && take(text, '-');
    int hours, minutes = 0, seconds = 0;
    if (!take_number(text, 0, most_hours, &hours)) return false;
    if (take(text, ':') && !take_number(text, 0, 59, &minutes)) return false;
    if (take(text, ':') && !take_number(text, 0, 59, &seconds)) return false;
    *duration = (is_negative ? -1 : 1) * (hours * TD_HOUR + minutes * TD_MINUTE + seconds);
    return true;
}

/* POSIX counts westwards. */
static bool take_offset(td_string *text, int32_t *offset) {
    if (!take_duration(text, 23, offset)) return false;
    *offset = -*offset;
    return true;
}

static bool take_day(td_string *text, td_yearly_change *change) {
    if (take(text, 'M')) {
        change->form = 'M';
        return take_number(text, 1, 12, &change->month) && take(text, '.') && take_number(text, 1, 5, &change->week) &&
               take(text, '.') && take_number(text, 0, WEEK - 1, &change->day);
    }
    if (take(text, 'J')) change->form = 'J';
    return take_number(text, change->form ? 1 : 0, 365, &change->day);
}

static bool take_change(td_string *text, td_yearly_change *change) {
    *change = (td_yearly_change){.second = 2 * TD_HOUR};
    return take(text, ',') && take_day(text, change) &&
           (!take(text, '/') || take_duration(text, MOST_HOURS, &change->second));
}

bool td_read_yearly_rule(td_string text, td_yearly_rule *rule) {
    if (!take_name(&text, rule->standard_name) || !take_offset(&text, &rule->standard)) return false;
    rule->summer = rule->standard;
    if (text.size == 0) return true;
    rule->summer += TD_HOUR;
    if (!take_name(&text, rule->summer_name) || (!td_starts_with(text, ",") && !take_offset(&text, &rule->summer)))
        return false;
    return take_change(&text, &rule->start) && take_change(&text, &rule->end) && text.size == 0;
}

static int64_t day_in(int64_t year, const td_yearly_change *change) {
    if (change->form != 'M') {
        bool from_march = change->form == 'J' && change->day >= FIRST_OF_MARCH;
        int skipped = from_march ? FIRST_OF_MARCH : change->form == 'J';
        return td_day_of_date((td_date){year, from_march ? 3 : 1, 1}) + change->day - skipped;
    }
    int64_t first = td_day_of_date((td_date){year, change->month, 1});
    int64_t later = ((change->day - THURSDAY - first) % WEEK + WEEK) % WEEK + (int64_t)(change->week - 1) * WEEK;
    return first + (later < td_days_in_month(year, change->month) ? later : later - WEEK);
}

static int64_t instant_in(int64_t year, const td_yearly_change *change, int32_t offset_before) {
    return day_in(year, change) * TD_DAY + change->second - offset_before;
}

int32_t td_yearly_offset(const td_yearly_rule *rule, int64_t instant) {
    if (rule->summer == rule->standard) return rule->standard;
    const int64_t cycle = (int64_t)TD_CYCLE_DAYS * TD_DAY; /* after which dates and weekdays repeat */
    instant = instant % cycle + 2 * cycle;
    int64_t year = td_date_of_day((instant + rule->standard) / TD_DAY).year;
    int64_t start = instant_in(year, &rule->start, rule->standard), end = instant_in(year, &rule->end, rule->summer);
    bool is_summer = start < end ? start <= instant && instant < end : instant < end || start <= instant;
    return is_summer ? rule->summer : rule->standard;
}

int64_t td_yearly_next_change(const td_yearly_rule *rule, int64_t instant) {
    int64_t next = INT64_MAX;
    if (rule->summer == rule->standard) return next;
    for (int64_t year = td_date_of_day(instant / TD_DAY - WEEK).year; next == INT64_MAX; year++) {
        int64_t start = instant_in(year, &rule->start, rule->standard),
                end = instant_in(year, &rule->end, rule->summer);
        if (start > instant) next = start;
        if (end > instant && end < next) next = end;
    }
    return next;
}

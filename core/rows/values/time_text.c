#include "core/rows/values/time_text.h"

/* Holds the nanoseconds of any number of days that has 19 digits. */
__extension__ typedef __int128 wide;

enum { NANOSECONDS = 1000000000 };

typedef struct {
    td_string rest;
    wide nanoseconds;
    int remainder; /* the sign of what finer digits add to `nanoseconds` */
    td_time_sort sort;
} reading;

static bool take(reading *r, char c) {
    if (!r->rest.size || *r->rest.bytes != c) return false;
    r->rest = (td_string){r->rest.bytes + 1, r->rest.size - 1};
    return true;
}

static bool take_word(reading *r, const char *word) {
    if (!td_starts_with(r->rest, word)) return false;
    r->rest = (td_string){r->rest.bytes + strlen(word), r->rest.size - strlen(word)};
    return true;
}

static bool has_digit(const reading *r) {
    return r->rest.size && td_is_digit(*r->rest.bytes);
}

static td_string take_digits(reading *r, size_t most) {
    td_string digits = {r->rest.bytes, 0};
    while (digits.size < most && digits.size < r->rest.size && td_is_digit(digits.bytes[digits.size])) digits.size++;
    r->rest = (td_string){r->rest.bytes + digits.size, r->rest.size - digits.size};
    return digits;
}

/* A number of exactly `width` digits, from `least` to `most`. */
static bool take_field(reading *r, size_t width, int least, int most, int *field) {
    td_string digits = take_digits(r, width);
    uint64_t value;
    if (digits.size != width || !td_parse_digits(digits, &value)) return false;
    *field = (int)value;
    return *field >= least && *field <= most;
}

/* Adds the decimals of a second, if there are any. */
static bool take_fraction(reading *r) {
    if (!take(r, '.') && !take(r, ',')) return true;
    td_string digits = take_digits(r, SIZE_MAX);
    int worth = NANOSECONDS;
    for (size_t i = 0; i < digits.size; i++) {
        worth /= 10;
        r->nanoseconds += (wide)worth * (digits.bytes[i] - '0');
        r->remainder |= !worth && digits.bytes[i] != '0';
    }
    return digits.size > 0;
}

static bool take_clock(reading *r) {
    int hour, minute = 0, second = 0;
    if (!take_field(r, 2, 0, 23, &hour)) return false;
    bool has_minute = take(r, ':');
    if (has_minute && !take_field(r, 2, 0, 59, &minute)) return false;
    if (has_minute && take(r, ':') && !(take_field(r, 2, 0, 59, &second) && take_fraction(r))) return false;
    r->nanoseconds += (wide)(hour * TD_HOUR + minute * TD_MINUTE + second) * NANOSECONDS;
    return true;
}

/* Java adds the zone's name, as in +01:00[Europe/Paris]. The offset has already fixed the instant. */
static bool take_zone_name(reading *r) {
    if (!take(r, '[')) return true;
    const char *close = memchr(r->rest.bytes, ']', r->rest.size);
    if (close) r->rest = td_span(close + 1, r->rest.bytes + r->rest.size);
    return close;
}

static bool take_offset(reading *r) {
    if (take(r, 'Z') || take(r, 'z') || take_word(r, " UTC")) return true;
    take(r, ' ');
    int sign = take(r, '-') ? -1 : take(r, '+'), hours, minutes = 0, seconds = 0;
    if (!sign || !take_field(r, 2, 0, 23, &hours)) return false;
    if ((take(r, ':') || has_digit(r)) && !take_field(r, 2, 0, 59, &minutes)) return false;
    if (take(r, ':') && !take_field(r, 2, 0, 59, &seconds)) return false;
    r->nanoseconds -= (wide)sign * (hours * TD_HOUR + minutes * TD_MINUTE + seconds) * NANOSECONDS;
    return true;
}

/* A year with a sign may have up to six digits. */
static bool take_year(reading *r, int *year) {
    int sign = take(r, '-') ? -1 : take(r, '+');
    td_string digits = take_digits(r, sign ? 6 : 4);
    uint64_t value;
    if (digits.size < 4 || !td_parse_digits(digits, &value)) return false;
    *year = sign < 0 ? -(int)value : (int)value;
    return true;
}

static bool take_instant(reading *r) {
    int year, month, day;
    if (!take_year(r, &year) || !take(r, '-') || !take_field(r, 2, 1, 12, &month) || !take(r, '-') ||
        !take_field(r, 2, 1, td_days_in_month(year, month), &day))
        return false;
    r->nanoseconds = (wide)td_day_of_date((td_date){year, month, day}) * TD_DAY * NANOSECONDS;
    r->sort = TD_NAIVE_TIME;
    if (!take(r, 'T') && !take(r, 't') && !take(r, ' ')) return true;
    if (!take_clock(r)) return false;
    if (!r->rest.size) return true;
    r->sort = TD_ZONED_TIME;
    return take_offset(r) && take_zone_name(r);
}

/* Adds a part of a duration, such as 3H, if it comes next. Only seconds have decimals. Java and pandas give a part a
 * sign of its own. */
static bool take_part(reading *r, const char *name, int seconds) {
    reading part = {r->rest};
    int sign = take(&part, '-') ? -1 : 1;
    uint64_t count;
    if (!td_parse_digits(take_digits(&part, 19), &count) || (seconds == 1 && !take_fraction(&part))) return false;
    if (!take_word(&part, name)) return false;
    r->rest = part.rest;
    r->nanoseconds += sign * (part.nanoseconds + (wide)count * seconds * NANOSECONDS);
    r->remainder = sign * part.remainder;
    return true;
}

static bool take_duration(reading *r) {
    int sign = take(r, '-') ? -1 : 1;
    if (!take(r, 'P')) return false;
    bool has_part = take_part(r, "W", 7 * TD_DAY);
    has_part |= take_part(r, "D", TD_DAY);
    if (take(r, 'T')) {
        has_part = take_part(r, "H", TD_HOUR);
        has_part |= take_part(r, "M", TD_MINUTE);
        has_part |= take_part(r, "S", 1);
    }
    r->nanoseconds *= sign;
    r->remainder *= sign;
    return has_part;
}

static bool take_days_and_clock(reading *r) {
    if (!take_part(r, " days", TD_DAY)) return false;
    if (!take(r, ' ')) return true;
    take(r, '+');
    return take_clock(r);
}

static bool reads_whole(bool (*take_form)(reading *r), td_string text, reading *r) {
    *r = (reading){text, .sort = TD_DURATION};
    return take_form(r) && !r->rest.size;
}

bool td_read_time_text(td_string text, td_time_unit unit, int64_t *count, td_time_sort *sort) {
    reading r;
    if (!reads_whole(take_instant, text, &r) && !reads_whole(take_duration, text, &r) &&
        !reads_whole(take_days_and_clock, text, &r))
        return false;
    int64_t divisor = NANOSECONDS / td_units_in_second(unit);
    wide nanoseconds = r.nanoseconds - (r.remainder < 0);
    wide floored = (nanoseconds < 0 ? nanoseconds - divisor + 1 : nanoseconds) / divisor;
    *count = (int64_t)floored;
    *sort = r.sort;
    return floored == *count;
}

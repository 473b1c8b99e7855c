#include "core/rows/time_text.h"

/* Holds the nanoseconds of any number of days that has 19 digits. */
__extension__ typedef __int128 wide;

enum { NANOSECONDS = 1000000000 };

typedef struct {
    td_string rest;
    wide nanoseconds;
    bool has_finer_digits; /* the time lies past `nanoseconds`, away from zero for a duration */
} reading;

static bool take(reading *r, char c) {
    if (!r->rest.size || *r->rest.bytes != c) return false;
    r->rest = (td_string){r->rest.bytes + 1, r->rest.size - 1};
    return true;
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
    if (!take(r, '.')) return true;
    td_string digits = take_digits(r, SIZE_MAX);
    int worth = NANOSECONDS;
    for (size_t i = 0; i < digits.size; i++) {
        worth /= 10;
        r->nanoseconds += (wide)worth * (digits.bytes[i] - '0');
        r->has_finer_digits |= !worth && digits.bytes[i] != '0';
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

static bool take_offset(reading *r) {
    if (!r->rest.size || take(r, 'Z')) return true;
    int sign = take(r, '-') ? -1 : take(r, '+'), hours, minutes = 0;
    if (!sign || !take_field(r, 2, 0, 23, &hours)) return false;
    if ((take(r, ':') || r->rest.size) && !take_field(r, 2, 0, 59, &minutes)) return false;
    r->nanoseconds -= (wide)sign * (hours * TD_HOUR + minutes * TD_MINUTE) * NANOSECONDS;
    return true;
}

static bool take_instant(reading *r) {
    int year, month, day;
    if (!take_field(r, 4, 0, 9999, &year) || !take(r, '-') || !take_field(r, 2, 1, 12, &month) || !take(r, '-') ||
        !take_field(r, 2, 1, td_days_in_month(year, month), &day))
        return false;
    r->nanoseconds = (wide)td_day_of_date((td_date){year, month, day}) * TD_DAY * NANOSECONDS;
    return !(take(r, 'T') || take(r, ' ')) || (take_clock(r) && take_offset(r));
}

/* Adds a part of a duration, such as 3H, if it comes next. Only seconds have decimals. */
static bool take_part(reading *r, char letter, int seconds) {
    reading after = *r;
    uint64_t count;
    if (!td_parse_digits(take_digits(&after, 19), &count) || (letter == 'S' && !take_fraction(&after))) return false;
    if (!take(&after, letter)) return false;
    after.nanoseconds += (wide)count * seconds * NANOSECONDS;
    *r = after;
    return true;
}

static bool take_duration(reading *r) {
    bool is_negative = take(r, '-');
    if (!take(r, 'P')) return false;
    bool has_part = take_part(r, 'D', TD_DAY);
    if (take(r, 'T')) {
        has_part = take_part(r, 'H', TD_HOUR);
        has_part |= take_part(r, 'M', TD_MINUTE);
        has_part |= take_part(r, 'S', 1);
    }
    if (is_negative) r->nanoseconds = -r->nanoseconds - r->has_finer_digits;
    return has_part;
}

bool td_read_time_text(td_string text, td_time_unit unit, int64_t *count) {
    reading r = {text};
    bool is_instant = text.size && td_is_digit(*text.bytes);
    if (!(is_instant ? take_instant(&r) : take_duration(&r)) || r.rest.size) return false;
    int64_t divisor = NANOSECONDS / td_units_in_second(unit);
    wide floored = (r.nanoseconds < 0 ? r.nanoseconds - divisor + 1 : r.nanoseconds) / divisor;
    *count = (int64_t)floored;
    return floored == *count;
}

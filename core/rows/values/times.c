#include "core/rows/values/times.h"

#include "core/rows/values/time_rules.h"
#include "core/tensor/text_builder.h"

#include <inttypes.h>
#include <stdio.h>

/* Holds any count times any multiple times the seconds of a year. */
__extension__ typedef __int128 wide;

enum { LAST_YEAR = 9999, TEXT_ROOM = 64 };
enum { WORK_PER_NUMBER = 16, WORK_PER_TEXT = 400 };

/* A tick is `seconds` / 10^`decimals` long, unless that depends on the calendar. Its text has `shown` characters of
 * YYYY-MM-DDThh:mm:ss, and then the decimals. */
static const struct {
    int seconds, decimals, shown;
} ticks[TD_TICK_COUNT] = {
    [TD_YEARS] = {0, 0, 4},         [TD_MONTHS] = {0, 0, 7},        [TD_WEEKS] = {7 * TD_DAY, 0, 10},
    [TD_DAYS] = {TD_DAY, 0, 10},    [TD_HOURS] = {TD_HOUR, 0, 13},  [TD_MINUTES] = {TD_MINUTE, 0, 16},
    [TD_SECONDS] = {1, 0, 19},      [TD_MILLISECONDS] = {1, 3, 19}, [TD_MICROSECONDS] = {1, 6, 19},
    [TD_NANOSECONDS] = {1, 9, 19},  [TD_PICOSECONDS] = {1, 12, 19}, [TD_FEMTOSECONDS] = {1, 15, 19},
    [TD_ATTOSECONDS] = {1, 18, 19},
};

static int64_t power_of_ten(int exponent) {
    int64_t power = 1;
    while (exponent-- > 0) power *= 10;
    return power;
}

static wide floor_divide(wide value, int64_t divisor) {
    return (value < 0 ? value - divisor + 1 : value) / divisor;
}

static bool fits_int64(wide value) {
    return value >= INT64_MIN && value <= INT64_MAX;
}

/* The day on which a month starts. Both count from January 1970. */
static wide first_day_of(wide month) {
    enum { CYCLE_MONTHS = TD_CYCLE_YEARS * 12 };
    wide cycles = floor_divide(month, CYCLE_MONTHS);
    int rest = (int)(month - cycles * CYCLE_MONTHS);
    return cycles * TD_CYCLE_DAYS + td_day_of_date((td_date){TD_EPOCH_YEAR + rest / 12, rest % 12 + 1, 1});
}

/* In seconds / 10^decimals of the scale's tick. */
static wide elapsed(int64_t count, td_time_scale scale) {
    wide tick_count = (wide)count * scale.multiple;
    if (ticks[scale.tick].seconds) return tick_count * ticks[scale.tick].seconds;
    return first_day_of(scale.tick == TD_YEARS ? tick_count * 12 : tick_count) * TD_DAY;
}

static const int unit_decimals[] = {[TD_UNIT_S] = 0, [TD_UNIT_MS] = 3, [TD_UNIT_US] = 6, [TD_UNIT_NS] = 9};

static bool to_unit(int64_t count, td_time_scale scale, td_time_unit unit, int64_t *converted) {
    int more_decimals = unit_decimals[unit] - ticks[scale.tick].decimals;
    wide value = elapsed(count, scale);
    if (more_decimals < 0)
        value = floor_divide(value, power_of_ten(-more_decimals));
    else if (fits_int64(value))
        value *= power_of_ten(more_decimals);
    *converted = (int64_t)value;
    return fits_int64(value);
}

/* These write at most TEXT_ROOM bytes and return the end, or NULL if the time is out of range. */

static char *put_fraction(char *at, int64_t fraction, int decimals) {
    return decimals ? at + snprintf(at, sizeof ".123456789012345678", ".%0*" PRId64, decimals, fraction) : at;
}

static char *put_instant(char *at, int64_t count, td_time_scale scale) {
    int decimals = ticks[scale.tick].decimals, shown = ticks[scale.tick].shown;
    wide time = elapsed(count, scale), seconds = floor_divide(time, power_of_ten(decimals));
    if (!fits_int64(seconds)) return NULL;
    td_date date = td_date_of_day(td_floor_divide((int64_t)seconds, TD_DAY));
    if (date.year < 0 || date.year > LAST_YEAR) return NULL;
    int second = (int)td_floor_remainder((int64_t)seconds, TD_DAY);
    (void)snprintf(at, TEXT_ROOM, "%04d-%02d-%02dT%02d:%02d:%02d", (int)date.year, date.month, date.day,
                   second / TD_HOUR, second % TD_HOUR / TD_MINUTE, second % TD_MINUTE);
    if (scale.kind == TD_DATES && scale.tick > TD_DAYS) return at + ticks[TD_DAYS].shown;
    at = put_fraction(at + shown, (int64_t)(time - seconds * power_of_ten(decimals)), decimals);
    return scale.is_zoned ? stpcpy(at, "Z") : at;
}

static char *put_duration(char *at, int64_t count, td_time_scale scale) {
    bool in_seconds = ticks[scale.tick].seconds;
    int decimals = ticks[scale.tick].decimals;
    wide length = in_seconds ? elapsed(count, scale) : (wide)count * scale.multiple;
    if (length < 0) length = -length;
    wide whole = length / power_of_ten(decimals);
    if (!fits_int64(whole)) return NULL;
    at += snprintf(at, TEXT_ROOM, "%sP%s%" PRId64, count < 0 ? "-" : "", in_seconds ? "T" : "", (int64_t)whole);
    at = put_fraction(at, (int64_t)(length % power_of_ten(decimals)), decimals);
    return stpcpy(at, in_seconds ? "S" : scale.tick == TD_YEARS ? "Y" : "M");
}

typedef struct {
    const td_tensor *from;
    td_tensor to;
    td_time_scale scale;
    const td_place *place;
    td_gaps *gaps;
    td_text_builder text;
} conversion;

static td_status refuse_time(const conversion *c, size_t i, const char *problem) {
    return td_gaps_refuse(c->gaps, c->from, i, TD_ERR_VALUE, c->place, td_phrase_of("the time %s", problem).text);
}

static td_status convert_element(conversion *c, size_t i) {
    int64_t count = ((const int64_t *)c->from->data)[i];
    td_time_unit unit = c->gaps->input->unit;
    if (!c->scale.multiple) return refuse_time(c, i, "has a dtype with no unit");
    if (c->to.dtype == TD_INT64) {
        if (to_unit(count, c->scale, unit, (int64_t *)c->to.data + i)) return TD_OK;
        return refuse_time(c, i,
                           td_phrase_of("is out of range for int64 in the unit %s", td_time_unit_names[unit]).text);
    }
    TD_TRY(td_text_reserve(&c->text, TEXT_ROOM));
    char *end = (c->scale.kind == TD_DURATIONS ? put_duration : put_instant)(c->text.at, count, c->scale);
    if (!end) return refuse_time(c, i, "is out of range for ISO 8601");
    td_text_advance_to(&c->text, end);
    ((td_string *)c->to.data)[i] = td_text_finish(&c->text);
    return TD_OK;
}

TD_INLINE void divide_tile(const conversion *c, td_tile tile, int64_t divisor) {
    const int64_t *counts = c->from->data;
    int64_t *converted = c->to.data;
    for (size_t i = tile.first; i < tile.end; i++) converted[i] = td_floor_divide(counts[i], divisor);
}

/* The usual case, a unit no finer than the ticks, cannot fail, so it needs no look at the gaps. False for any other. */
static bool coarsen_tile(const conversion *c, td_tile tile) {
    if (c->to.dtype != TD_INT64 || c->scale.multiple != 1 || ticks[c->scale.tick].seconds != 1) return false;
    switch (ticks[c->scale.tick].decimals - unit_decimals[c->gaps->input->unit]) { /* constants need no division */
    case 0: divide_tile(c, tile, 1); return true;
    case 3: divide_tile(c, tile, 1000); return true;
    case 6: divide_tile(c, tile, 1000000); return true;
    case 9: divide_tile(c, tile, 1000000000); return true;
    default: return false;
    }
}

static td_status check_declaration(const td_declaration *input, td_time_scale scale, const td_place *place,
                                   td_error *err) {
    static const char *const kinds[] = {
        [TD_INSTANTS] = "timestamps", [TD_DATES] = "dates", [TD_DURATIONS] = "durations"};
    if (input->type.dtype == TD_STRING) return TD_OK;
    if (input->type.dtype != TD_INT64 || input->unit == TD_NO_UNIT)
        return td_fail(
            err, TD_ERR_DTYPE, place,
            "input %s is given %s, so the pipeline must declare it int64 with a \"unit\" (s, ms, us or ns), or string",
            input->name.bytes, kinds[scale.kind]);
    if (scale.kind != TD_DURATIONS || ticks[scale.tick].seconds) return TD_OK;
    return td_fail(err, TD_ERR_DTYPE, place,
                   "input %s is given durations in months or years, which have no fixed length in its \"unit\"",
                   input->name.bytes);
}

/* A column of only gaps has whatever type its library guessed. */
static td_status check_sort(const conversion *c) {
    td_time_sort sort = c->scale.is_zoned ? TD_ZONED_TIME : TD_NAIVE_TIME;
    td_phrase problem;
    if (td_takes_time_sort(c->gaps->input, c->scale.kind == TD_DURATIONS ? TD_DURATION : sort, &problem)) return TD_OK;
    for (size_t i = 0; i < c->gaps->count; i++)
        if (!td_is_gap(c->gaps, i))
            return td_gaps_refuse(c->gaps, c->from, i, TD_ERR_VALUE, c->place,
                                  td_phrase_of("it %s", problem.text).text);
    return TD_OK;
}

td_status td_convert_counts(td_tensor *tensor, const td_place *place, td_gaps *gaps) {
    uint64_t cost = WORK_PER_NUMBER + (uint64_t)gaps->input->missing.values.shape[0];
    TD_TRY(td_work_charge(&gaps->arena->work, td_size_mul(gaps->count, cost), gaps->err));
    const int64_t *numbers = tensor->data;
    TD_TRY(td_tensor_alloc(tensor, gaps->arena, gaps->err));
    int64_t *counts = tensor->data;
    TD_WORK_TILES(tile, gaps->count, &gaps->arena->work, gaps->err) {
        for (size_t i = tile.first; i < tile.end; i++) {
            if (!td_is_gap(gaps, i) && td_is_listed_value(gaps->input, &numbers[i])) TD_TRY(td_gaps_mark(gaps, i));
            if (td_is_gap(gaps, i)) continue;
            td_phrase problem;
            counts[i] = numbers[i];
            if (td_number_to_count(gaps->input, &counts[i], &problem)) continue;
            td_phrase said = td_phrase_of("%" PRId64 " %s", numbers[i], problem.text);
            return td_gaps_refuse(gaps, tensor, i, TD_ERR_VALUE, place, said.text);
        }
    }
    return TD_OK;
}

td_status td_convert_times(td_tensor *tensor, td_time_scale scale, const td_place *place, td_gaps *gaps) {
    td_arena *arena = gaps->arena;
    TD_TRY(check_declaration(gaps->input, scale, place, gaps->err));
    conversion c = {tensor, *tensor, scale, place, gaps, td_text_builder_make(arena, gaps->err)};
    c.to.dtype = gaps->input->type.dtype;
    TD_TRY(check_sort(&c));
    uint64_t cost = c.to.dtype == TD_STRING ? WORK_PER_TEXT : WORK_PER_NUMBER;
    TD_TRY(td_work_charge(&arena->work, td_size_mul(gaps->count, cost), gaps->err));
    TD_TRY(td_tensor_alloc(&c.to, arena, gaps->err));
    TD_WORK_TILES(tile, gaps->count, &arena->work, gaps->err) {
        if (coarsen_tile(&c, tile)) continue;
        for (size_t i = tile.first; i < tile.end; i++)
            if (!td_is_gap(gaps, i)) TD_TRY(convert_element(&c, i));
    }
    *tensor = c.to;
    return TD_OK;
}

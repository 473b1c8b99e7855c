#include "core/ops/time/day_fields.h"
#include "core/ops/time/unit.h"
#include "core/ops/time/zone.h"

enum { X };
enum { PART, TIMEZONE, UNIT };

typedef enum { YEAR, QUARTER, MONTH, DAY, HOUR, MINUTE, SECOND, WEEKDAY, DAY_OF_YEAR, ISO_WEEK } time_part;

static const char *const part_names[] = {"year",   "quarter", "month",       "day",      "hour", "minute",
                                         "second", "weekday", "day_of_year", "iso_week", NULL};

TD_INLINE int64_t part_of(int64_t seconds, time_part part) {
    int64_t day = td_floor_divide(seconds, TD_DAY);
    switch (part) {
    case YEAR: return td_date_of_day(day).year;
    case QUARTER: return (td_date_of_day(day).month + 2) / 3;
    case MONTH: return td_date_of_day(day).month;
    case DAY: return td_date_of_day(day).day;
    case HOUR: return td_floor_remainder(seconds, TD_DAY) / TD_HOUR;
    case MINUTE: return td_floor_remainder(seconds, TD_HOUR) / TD_MINUTE;
    case SECOND: return td_floor_remainder(seconds, TD_MINUTE);
    case WEEKDAY: return td_weekday_of(day);
    case DAY_OF_YEAR: return td_days_since_new_year(day) + 1;
    default: return td_iso_week_of(day);
    }
}

/* These two are inlined, so that each unit and each part gets a loop that divides by constants. */

TD_INLINE void floor_to_seconds(const int64_t *instants, int64_t *seconds, td_tile tile, td_time_unit unit) {
    for (size_t i = tile.first; i < tile.end; i++) seconds[i] = td_floor_divide(instants[i], td_units_in_second(unit));
}

TD_INLINE void take_part(const int64_t *seconds, int64_t *parts, td_tile tile, time_part part) {
    for (size_t i = tile.first; i < tile.end; i++) parts[i] = part_of(seconds[i], part);
}

/* Returns the instants themselves if they are seconds already, and else `room`. */
static const int64_t *in_seconds(const int64_t *instants, int64_t *room, td_tile tile, td_time_unit unit) {
    switch (unit) {
    case TD_UNIT_MS: floor_to_seconds(instants, room, tile, TD_UNIT_MS); return room;
    case TD_UNIT_US: floor_to_seconds(instants, room, tile, TD_UNIT_US); return room;
    case TD_UNIT_NS: floor_to_seconds(instants, room, tile, TD_UNIT_NS); return room;
    default: return instants;
    }
}

static td_status to_local(td_call *call, const td_zone *zone, const int64_t *seconds, int64_t *local, td_tile tile) {
    for (size_t i = tile.first; i < tile.end; i++) {
        int64_t instant = seconds[i];
        const td_zone_period *period = td_zone_period_of(zone, instant);
        if (__builtin_expect(period != NULL, true))
            instant += td_period_offset(period, instant);
        else if (__builtin_add_overflow(instant, td_zone_rules_offset(zone->rules, instant), &instant))
            return td_fail_element(call, X, i, "is out of range for int64 as a local time");
        local[i] = instant;
    }
    return TD_OK;
}

static void take_parts(const int64_t *seconds, int64_t *parts, td_tile tile, time_part part) {
    switch (part) {
    case YEAR: take_part(seconds, parts, tile, YEAR); break;
    case QUARTER: take_part(seconds, parts, tile, QUARTER); break;
    case MONTH: take_part(seconds, parts, tile, MONTH); break;
    case DAY: take_part(seconds, parts, tile, DAY); break;
    case HOUR: take_part(seconds, parts, tile, HOUR); break;
    case MINUTE: take_part(seconds, parts, tile, MINUTE); break;
    case SECOND: take_part(seconds, parts, tile, SECOND); break;
    case WEEKDAY: take_part(seconds, parts, tile, WEEKDAY); break;
    case DAY_OF_YEAR: take_part(seconds, parts, tile, DAY_OF_YEAR); break;
    case ISO_WEEK: take_part(seconds, parts, tile, ISO_WEEK); break;
    }
}

static td_status time_part_infer(td_call *call) {
    const td_zone *zone;
    TD_TRY(td_call_zone(call, TIMEZONE, &zone));
    call->prepared = zone;
    return TD_OK;
}

static td_status time_part_run(td_call *call) {
    const td_tensor *x = call->in[X];
    const td_zone *zone = call->prepared;
    size_t count = td_tensor_count(x);
    if (zone) TD_TRY(td_call_charge(call, count, TD_ZONE_OFFSET_COST));
    TD_TRY(td_call_alloc_like(call, x));
    int64_t *out = call->out->data;
    TD_FOR_TILES(tile, count, call) {
        const int64_t *seconds = in_seconds(x->data, out, tile, td_unit_of(&call->args[UNIT]));
        if (zone) TD_TRY(to_local(call, zone, seconds, out, tile));
        take_parts(zone ? out : seconds, out, tile, (time_part)call->args[PART].integer);
    }
    return TD_OK;
}

const td_op td_op_time_part = {
    .name = "TimePart",
    .summary = "Gives one field of each instant's date or time of day.",
    .details = "Instants count `unit` since 1970 UTC, with no leap seconds, and may be negative. Monday is `weekday` "
               "0; `quarter`, `month`, `day`, `day_of_year` and `iso_week` count from 1. The calendar is Gregorian in "
               "all years. A ragged input keeps its lengths.",
    .reference = "The fields of pandas' `Series.dt` after `tz_convert`, and `dt.isocalendar().week`, exactly, given "
                 "the same zone data. The least int64 is an instant like any other, not NaT.",
    .example = "{\"args\":{\"part\":\"hour\",\"timezone\":\"America/New_York\"},"
               "\"inputs\":{\"x\":[1704110400,1719835200]}}",
    .inputs = (const td_input_spec[]){{"x", "The instants.", TD_ONLY(TD_INT64), TD_IN_RAGGED}, {0}},
    .args = (const td_arg_spec[]){{"part", "The field.", TD_ARG_CHOICE, TD_ARG_REQUIRED, .choices = part_names},
                                  {"timezone", "The IANA name of the zone whose clocks are read; UTC if omitted.",
                                   TD_ARG_TEXT, TD_ARG_OPTIONAL},
                                  TD_UNIT_ARG,
                                  {0}},
    .outputs = (const td_output_spec[]){{"output", "int64, shaped like `x`."}, {0}},
    .cost = 6,
    .rows = {TD_ROWS_APART},
    .infer = time_part_infer,
    .run = time_part_run,
};

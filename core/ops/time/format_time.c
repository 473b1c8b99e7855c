#include "core/ops/time/time_layout.h"
#include "core/ops/time/unit.h"
#include "core/ops/time/zone.h"
#include "core/tensor/text_builder.h"

enum { X };
enum { FORMAT, TIMEZONE, UNIT };
enum { PIECE_COST = 4 };

typedef struct {
    td_time_layout layout;
    const td_zone *zone;
} time_writer;

/* False if the clock is outside the years 1 to 9999. */
static bool read_clock(const time_writer *writer, int64_t instant, int64_t units_in_second, td_clock_reading *time) {
    int64_t seconds = units_in_second == 1 ? instant : td_floor_divide(instant, units_in_second);
    uint64_t units = (uint64_t)instant - (uint64_t)seconds * (uint64_t)units_in_second;
    *time = (td_clock_reading){.zone_name = "UTC"};
    if (units) time->microseconds = (uint32_t)(units * 1000000 / (uint64_t)units_in_second);
    if (writer->zone) {
        time->offset = td_zone_offset(writer->zone, seconds);
        if (writer->layout.names_zone) time->zone_name = td_zone_rules_name(writer->zone->rules, seconds);
    }
    return !__builtin_add_overflow(seconds, time->offset, &time->seconds) &&
           time->seconds >= td_day_of_date((td_date){1, 1, 1}) * TD_DAY &&
           time->seconds < td_day_of_date((td_date){10000, 1, 1}) * TD_DAY;
}

static td_status format_time_infer(td_call *call) {
    call->out->dtype = TD_STRING;
    TD_NEW(time_writer, writer, 1, call->arena, call->err);
    call->prepared = writer;
    TD_TRY(td_read_time_layout(call, FORMAT, &writer->layout));
    return td_call_zone(call, TIMEZONE, &writer->zone);
}

static td_status format_time_run(td_call *call) {
    const td_tensor *x = call->in[X];
    const time_writer *writer = call->prepared;
    size_t count = td_tensor_count(x);
    uint64_t cost = (writer->layout.count + 1) * PIECE_COST + (writer->zone ? TD_ZONE_OFFSET_COST : 0);
    TD_TRY(td_call_charge(call, count, cost));
    /* Each piece writes at least a byte. */
    TD_TRY(td_arena_foresee(call->arena, td_size_mul(count, writer->layout.count), call->err));
    TD_TRY(td_call_alloc_like(call, x));
    const int64_t *instants = x->data;
    int64_t units_in_second = td_units_in_second(td_unit_of(&call->args[UNIT]));
    td_string *results = call->out->data;
    td_text_builder text = td_text_builder_make(call->arena, call->err);
    for (size_t i = 0; i < count; i++) {
        td_clock_reading time;
        if (!read_clock(writer, instants[i], units_in_second, &time))
            return td_fail_element(call, X, i, "is outside the years 1 to 9999 in the unit " TD_PLAIN,
                                   td_time_unit_names[td_unit_of(&call->args[UNIT])]);
        TD_TRY(td_text_reserve(&text, writer->layout.room));
        td_text_advance_to(&text, td_write_time(text.at, &writer->layout, &time));
        results[i] = td_text_finish(&text);
        TD_TRY(td_call_progress(call, cost));
    }
    return TD_OK;
}

const td_op td_op_format_time = {
    .name = "FormatTime",
    .summary = "Writes each instant as text.",
    .details = "Instants count `unit` since 1970 UTC. A `format` has up to 4,096 bytes, and may use `%Y %y %C %m %B %b "
               "%h %d %e %j %A %a %w %u %U %W %G %g %V %H %k %I %l %p %M %S %f %z %Z %c %x %X %D %F %T %R %r %n %t "
               "%%`. A `-` leaves out a number's padding, as in `%-d`. Names are English, and `%f` is floored to "
               "microseconds. Any other directive, and a time outside the years 1 to 9999, is an error. A ragged "
               "input keeps its lengths.",
    .reference = "`datetime.strftime` of Python 3.11 on Linux, in the C locale, with `zoneinfo`. As there, a year "
                 "before 1000 has no leading zeros.",
    .example = "{\"args\":{\"format\":\"%a %Y-%m-%d %H:%M %Z\",\"timezone\":\"America/New_York\"},"
               "\"inputs\":{\"x\":[1704110400,1719835200]}}",
    .inputs = (const td_input_spec[]){{"x", "The instants.", TD_ONLY(TD_INT64), TD_IN_RAGGED}, {0}},
    .args = (const td_arg_spec[]){{"format", "A format of strftime.", TD_ARG_TEXT, TD_ARG_REQUIRED},
                                  {"timezone", "The IANA name of the zone whose clocks are read; UTC if omitted.",
                                   TD_ARG_TEXT, TD_ARG_OPTIONAL},
                                  TD_UNIT_ARG,
                                  {0}},
    .outputs = (const td_output_spec[]){{"output", "Strings, shaped like `x`."}, {0}},
    .cost = 10,
    .rows = {TD_ROWS_APART},
    .infer = format_time_infer,
    .run = format_time_run,
};

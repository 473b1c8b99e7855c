#include "core/op/tiles.h"
#include "core/ops/time/time_format.h"
#include "core/ops/time/unit.h"
#include "core/ops/time/zone.h"

enum { X };
enum { FORMAT, TIMEZONE, UNIT, DEFAULT_VALUE, INVALID_VALUE };

enum { FORMAT_COST = 60 }; /* beyond that of ISO 8601 */
/* Where each piece of 2024-03-10T07:15:09 ends. */
enum { DATE_END = 10, MINUTE_END = 16, SECOND_END = 19 };

/* What the args say, read once. */
typedef struct {
    const td_time_format *format; /* NULL for ISO 8601 */
    const td_zone *zone;          /* NULL for UTC */
} time_reader;

/* The value of the two digits after a separator, or -1. */
static inline int field_after(const char *at, char separator) {
    return *at == separator ? td_two_digits(at + 1) : -1;
}

static inline bool read_iso_offset(const char *at, const char *end, td_written_time *time) {
    time->has_offset = td_string_is(td_span(at, end), " UTC");
    return time->has_offset || td_read_offset(at, end, time) == end;
}

static inline td_time_outcome read_iso(td_string text, td_written_time *time) {
    if (text.size != DATE_END && text.size < MINUTE_END) return TD_TIME_MALFORMED;
    const char *start = text.bytes, *end = start + text.size;
    int century = td_two_digits(start), year = td_two_digits(start + 2);
    int month = field_after(start + 4, '-'), day = field_after(start + 7, '-');
    int hour = 0, minute = 0, second = 0;
    if (text.size > DATE_END) {
        hour = field_after(start + DATE_END, start[DATE_END] == 'T' ? 'T' : ' ');
        minute = field_after(start + DATE_END + 3, ':');
        const char *at = start + MINUTE_END;
        if (text.size >= SECOND_END && *at == ':') {
            second = td_two_digits(at + 1);
            at = start + SECOND_END;
            if (at < end && *at == '.') at = td_read_fraction(at + 1, end, time);
        }
        if (!at || (at < end && !read_iso_offset(at, end, time))) return TD_TIME_MALFORMED;
    }
    if ((century | year | month | day | hour | minute | second) < 0) return TD_TIME_MALFORMED;
    return td_set_clock(time, (td_date){century * 100 + year, month, day}, hour, minute, second);
}

/* False if it does not fit. */
static inline bool count_units(int64_t seconds, int32_t nanoseconds, int64_t units_in_second, int64_t *count) {
    __extension__ __int128 whole = (__int128)seconds * units_in_second;
    return !__builtin_add_overflow(whole, nanoseconds * units_in_second / td_units_in_second(TD_UNIT_NS), count);
}

static td_status refuse(td_call *call, size_t i, td_time_outcome why) {
    const td_string *format = call->args[FORMAT].given ? call->args[FORMAT].tensor.data : NULL;
    if (why == TD_TIME_IMPOSSIBLE) return td_fail_element(call, X, i, "is a date or time that does not exist");
    if (why == TD_TIME_OUT_OF_RANGE)
        return td_fail_element(call, X, i, "is out of range for the unit ns, which spans 1677 to 2262; use us");
    if (format) return td_fail_element(call, X, i, "does not match the format " TD_PLAIN, td_quote(*format).text);
    return td_fail_element(call, X, i,
                           "is not an ISO 8601 time such as 2024-03-10 or 2024-03-10T07:15:09Z; give a format");
}

static td_status parse_tile(td_call *call, td_tile tile) {
    const td_string *texts = call->in[X]->data;
    const time_reader *reader = call->prepared;
    const td_time_format *format = reader->format;
    const td_arg *invalid = &call->args[INVALID_VALUE];
    const td_arg *fallback = call->args[DEFAULT_VALUE].given ? &call->args[DEFAULT_VALUE] : invalid;
    const td_zone *zone = reader->zone;
    int64_t units_in_second = td_units_in_second(td_unit_of(&call->args[UNIT]));
    int64_t *out = call->out->data;
    for (size_t i = tile.first; i < tile.end; i++) {
        if (!texts[i].size) {
            if (!fallback->given) return td_fail_element(call, X, i, "is empty, and there is no default_value");
            out[i] = *(const int64_t *)fallback->tensor.data;
            continue;
        }
        td_written_time time = {0};
        td_time_outcome outcome = format ? td_read_formatted_time(texts[i], format, &time) : read_iso(texts[i], &time);
        if (outcome == TD_TIME_READ) {
            int32_t offset = zone && !time.has_offset ? td_zone_local_offset(zone, time.seconds) : time.offset;
            if (count_units(time.seconds - offset, time.nanoseconds, units_in_second, &out[i])) continue;
            outcome = TD_TIME_OUT_OF_RANGE;
        }
        if (!invalid->given) return refuse(call, i, outcome);
        out[i] = *(const int64_t *)invalid->tensor.data;
    }
    return TD_OK;
}

static td_status parse_time_infer(td_call *call) {
    call->out->dtype = TD_INT64;
    TD_NEW(time_reader, reader, 1, call->arena, call->err);
    call->prepared = reader;
    if (call->args[FORMAT].given) TD_TRY(td_read_time_format(call, FORMAT, &reader->format));
    return td_call_zone(call, TIMEZONE, &reader->zone);
}

static td_status parse_time_run(td_call *call) {
    const td_tensor *x = call->in[X];
    const time_reader *reader = call->prepared;
    if (reader->format) TD_TRY(td_call_charge(call, td_tensor_count(x), FORMAT_COST));
    if (reader->zone) TD_TRY(td_call_charge(call, td_tensor_count(x), TD_ZONE_OFFSET_COST));
    TD_TRY(td_call_alloc_like(call, x));
    TD_FOR_TILES_OF(tile, x, call) {
        TD_TRY(parse_tile(call, tile));
    }
    return TD_OK;
}

const td_op td_op_parse_time = {
    .name = "ParseTime",
    .summary = "Reads an instant from each string.",
    .details =
        "With no `format`, text is `2024-03-10`, or that, `T` or a space, `07:15`, optional seconds and fraction, and "
        "optionally `Z`, `UTC` after a space, `+02:00` or `+0200`. A `format` has up to 256 bytes, and may use `%Y %y "
        "%m %B %b %d %j %A %a %H %I %p %M %S %f %z %Z %%`, giving each field once. Names are English in any letter "
        "case, `%Z` is UTC or GMT, and white space matches any run of it.\n\n"
        "Text with no offset is in `timezone`; a local time that is repeated or skipped has the offset from before the "
        "change. Years run from 1 to 9999. A fraction has up to 18 digits, and those finer than `unit` are floored. An "
        "empty string gives `default_value`. Without one, it gives `invalid_value`, as do text that does not match as "
        "a whole, 30 February, a leap second and a time out of range; without that, they are errors. A ragged input "
        "keeps its lengths.",
    .reference = "`pandas.Timestamp(text)`, or with a `format` `datetime.strptime`, and `zoneinfo` with `fold=0`, "
                 "exactly. It refuses some text that strptime takes: a number that must give digits back to the next "
                 "(`202411` as `%Y%m%d`), day 366 of a common year, an offset with seconds, and digits or white space "
                 "beyond ASCII.",
    .example = "{\"inputs\":{\"x\":[\"2024-02-29\",\"2024-03-10 07:15:09\",\"2021-01-03T00:30:00+05:30\"]}}",
    .inputs = (const td_input_spec[]){{"x", "The text.", TD_ONLY(TD_STRING), TD_IN_RAGGED}, {0}},
    .args =
        (const td_arg_spec[]){{"format", "A format of strptime; ISO 8601 if omitted.", TD_ARG_TEXT, TD_ARG_OPTIONAL},
                              {"timezone", "The IANA name of the zone of text with no offset; UTC if omitted.",
                               TD_ARG_TEXT, TD_ARG_OPTIONAL},
                              TD_UNIT_ARG,
                              {"default_value", "What an empty string gives.", TD_ARG_RESULT, TD_ARG_OPTIONAL},
                              {"invalid_value", "What text that cannot be read gives.", TD_ARG_RESULT, TD_ARG_OPTIONAL},
                              {0}},
    .outputs = (const td_output_spec[]){{"output", "int64 counts of `unit` since 1970 UTC, shaped like `x`."}, {0}},
    .cost = 10,
    .text_cost = 1,
    .rows = {TD_ROWS_APART},
    .infer = parse_time_infer,
    .run = parse_time_run,
};

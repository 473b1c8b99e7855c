#include "core/ops/time/time_layout.h"

#include "core/ops/time/day_fields.h"
#include "core/ops/time/yearly_rule.h"

#include <limits.h>

enum { LONGEST_FORMAT = 4096, ABBREVIATION = 3, PIECE_ROOM = TD_ZONE_NAME_ROOM };

typedef enum {
    NOTHING,
    /* Numbers. */
    YEAR,
    CENTURY,
    YEAR_OF_CENTURY,
    MONTH,
    DAY,
    DAY_OF_YEAR,
    ISO_YEAR,
    ISO_YEAR_OF_CENTURY,
    ISO_WEEK,
    ISO_WEEKDAY,
    WEEK_FROM_SUNDAY,
    WEEK_FROM_MONDAY,
    WEEKDAY_FROM_SUNDAY,
    HOUR,
    HOUR_OF_12,
    MINUTE,
    SECOND,
    MICROSECOND,
    /* Text. */
    BYTE,
    MONTH_NAME,
    WEEKDAY_NAME,
    HALF_OF_DAY,
    OFFSET,
    ZONE_NAME,
} field;

struct td_layout_piece {
    field field;
    uint8_t width; /* the least of a number; the most of a name, if it is not 0 */
    char byte;     /* itself, or what a number is padded with */
};

static const td_layout_piece directives[UCHAR_MAX + 1] = {
    ['Y'] = {YEAR},
    ['C'] = {CENTURY},
    ['y'] = {YEAR_OF_CENTURY, 2, '0'},
    ['m'] = {MONTH, 2, '0'},
    ['d'] = {DAY, 2, '0'},
    ['e'] = {DAY, 2, ' '},
    ['j'] = {DAY_OF_YEAR, 3, '0'},
    ['G'] = {ISO_YEAR},
    ['g'] = {ISO_YEAR_OF_CENTURY, 2, '0'},
    ['V'] = {ISO_WEEK, 2, '0'},
    ['u'] = {ISO_WEEKDAY},
    ['U'] = {WEEK_FROM_SUNDAY, 2, '0'},
    ['W'] = {WEEK_FROM_MONDAY, 2, '0'},
    ['w'] = {WEEKDAY_FROM_SUNDAY},
    ['H'] = {HOUR, 2, '0'},
    ['k'] = {HOUR, 2, ' '},
    ['I'] = {HOUR_OF_12, 2, '0'},
    ['l'] = {HOUR_OF_12, 2, ' '},
    ['M'] = {MINUTE, 2, '0'},
    ['S'] = {SECOND, 2, '0'},
    ['f'] = {MICROSECOND, 6, '0'},
    ['%'] = {BYTE, .byte = '%'},
    ['n'] = {BYTE, .byte = '\n'},
    ['t'] = {BYTE, .byte = '\t'},
    ['B'] = {MONTH_NAME},
    ['b'] = {MONTH_NAME, ABBREVIATION},
    ['h'] = {MONTH_NAME, ABBREVIATION},
    ['A'] = {WEEKDAY_NAME},
    ['a'] = {WEEKDAY_NAME, ABBREVIATION},
    ['p'] = {HALF_OF_DAY},
    ['z'] = {OFFSET},
    ['Z'] = {ZONE_NAME},
};

static const char *const shorthands[UCHAR_MAX + 1] = {
    ['c'] = "%a %b %e %H:%M:%S %Y",
    ['x'] = "%m/%d/%y",
    ['D'] = "%m/%d/%y",
    ['F'] = "%Y-%m-%d",
    ['X'] = "%H:%M:%S",
    ['T'] = "%H:%M:%S",
    ['R'] = "%H:%M",
    ['r'] = "%I:%M:%S %p",
};

/* With no pieces yet, it only counts. */
static void add_piece(td_time_layout *layout, td_layout_piece piece) {
    if (layout->pieces) layout->pieces[layout->count] = piece;
    layout->count++;
    layout->room += piece.field == BYTE ? 1 : PIECE_ROOM;
    layout->names_zone |= piece.field == ZONE_NAME;
}

static td_status add_format(td_call *call, size_t arg, td_string format, td_time_layout *layout) {
    for (const char *at = format.bytes, *end = at + format.size; at < end;) {
        const char *start = at++;
        if (*start != '%') {
            add_piece(layout, (td_layout_piece){BYTE, .byte = *start});
            continue;
        }
        bool is_unpadded = at < end && *at == '-';
        at += is_unpadded;
        unsigned char letter = at < end ? (unsigned char)*at++ : 0;
        if (shorthands[letter] && !is_unpadded) {
            TD_TRY(add_format(call, arg, td_str(shorthands[letter]), layout));
            continue;
        }
        td_layout_piece piece = directives[letter];
        if (piece.field == NOTHING || (is_unpadded && piece.field >= MICROSECOND)) {
            while (at < end && td_continues_character(*at)) at++;
            return td_fail_arg(call, arg, TD_ERR_ARG, "format has %s, which is no directive; a percent sign is %%%%",
                               td_quote(td_span(start, at)).text);
        }
        if (is_unpadded) piece.width = 0;
        add_piece(layout, piece);
    }
    return TD_OK;
}

td_status td_read_time_layout(td_call *call, size_t arg, td_time_layout *layout) {
    td_string format = *(const td_string *)call->args[arg].tensor.data;
    if (format.size > LONGEST_FORMAT)
        return td_fail_arg(call, arg, TD_ERR_ARG, "format has %zu bytes, and the most is %d", format.size,
                           LONGEST_FORMAT);
    td_time_layout counted = {0};
    TD_TRY(add_format(call, arg, format, &counted));
    TD_NEW(td_layout_piece, pieces, counted.count, call->arena, call->err);
    *layout = (td_time_layout){.pieces = pieces};
    return add_format(call, arg, format, layout);
}

typedef struct {
    int64_t day;
    td_date date;
    uint32_t second; /* of the day */
    const td_clock_reading *reading;
} moment;

static uint32_t number_of(const moment *time, field wanted) {
    int64_t day = time->day;
    switch (wanted) {
    case YEAR: return (uint32_t)time->date.year;
    case CENTURY: return (uint32_t)time->date.year / 100;
    case YEAR_OF_CENTURY: return (uint32_t)time->date.year % 100;
    case MONTH: return (uint32_t)time->date.month;
    case DAY: return (uint32_t)time->date.day;
    case DAY_OF_YEAR: return td_days_since_new_year(day) + 1;
    case ISO_YEAR: return (uint32_t)td_date_of_day(td_thursday_of(day)).year;
    case ISO_YEAR_OF_CENTURY: return (uint32_t)td_date_of_day(td_thursday_of(day)).year % 100;
    case ISO_WEEK: return td_iso_week_of(day);
    case ISO_WEEKDAY: return (uint32_t)td_weekday_of(day) + 1;
    case WEEK_FROM_SUNDAY: return (td_days_since_new_year(day) + 7 - (uint32_t)td_weekday_of(day + 1)) / 7;
    case WEEK_FROM_MONDAY: return (td_days_since_new_year(day) + 7 - (uint32_t)td_weekday_of(day)) / 7;
    case WEEKDAY_FROM_SUNDAY: return (uint32_t)td_weekday_of(day + 1);
    case HOUR: return time->second / TD_HOUR;
    case HOUR_OF_12: return (time->second / TD_HOUR + 11) % 12 + 1;
    case MINUTE: return time->second / TD_MINUTE % 60;
    case SECOND: return time->second % TD_MINUTE;
    default: return time->reading->microseconds;
    }
}

static char *put_two_digits(char *out, uint32_t value) {
    out[0] = (char)('0' + value / 10);
    out[1] = (char)('0' + value % 10);
    return out + 2;
}

static char *put_number(char *out, uint32_t value, td_layout_piece piece) {
    if (piece.width == 2 && piece.byte == '0') return put_two_digits(out, value);
    size_t digits = 1;
    for (uint32_t rest = value; rest >= 10; rest /= 10) digits++;
    for (size_t i = digits; i < piece.width; i++) *out++ = piece.byte;
    for (size_t i = digits; i > 0; value /= 10) out[--i] = (char)('0' + value % 10);
    return out + digits;
}

static char *put_name(char *out, const char *name, size_t most) {
    for (size_t i = 0; name[i] && (i < most || most == 0); i++) *out++ = name[i];
    return out;
}

static char *put_offset(char *out, int32_t offset) {
    uint32_t seconds = (uint32_t)(offset < 0 ? -offset : offset);
    *out++ = offset < 0 ? '-' : '+';
    out = put_two_digits(put_two_digits(out, seconds / TD_HOUR), seconds / TD_MINUTE % 60);
    return seconds % TD_MINUTE ? put_two_digits(out, seconds % TD_MINUTE) : out;
}

char *td_write_time(char *out, const td_time_layout *layout, const td_clock_reading *time) {
    int64_t day = td_floor_divide(time->seconds, TD_DAY);
    moment now = {day, td_date_of_day(day), td_floor_remainder(time->seconds, TD_DAY), time};
    for (const td_layout_piece *piece = layout->pieces, *end = piece + layout->count; piece < end; piece++) {
        switch (piece->field) {
        case BYTE: *out++ = piece->byte; break;
        case MONTH_NAME: out = put_name(out, td_month_names[now.date.month - 1], piece->width); break;
        case WEEKDAY_NAME: out = put_name(out, td_weekday_names[td_weekday_of(day)], piece->width); break;
        case HALF_OF_DAY: out = put_name(out, now.second < TD_DAY / 2 ? "AM" : "PM", 0); break;
        case OFFSET: out = put_offset(out, time->offset); break;
        case ZONE_NAME: out = put_name(out, time->zone_name, PIECE_ROOM); break;
        default: out = put_number(out, number_of(&now, piece->field), *piece);
        }
    }
    return out;
}

#include "core/ops/time/time_format.h"

#include "core/ops/time/day_fields.h"

#include <limits.h>

enum { LONGEST_FORMAT = 256, LONGEST_TEXT = 1024, ABBREVIATION = 3, CASE_BIT = 'a' - 'A' };

typedef enum {
    NO_FIELD,
    YEAR,
    MONTH,
    DAY,
    DAY_OF_YEAR,
    WEEKDAY,
    HOUR,
    HALF_OF_DAY,
    MINUTE,
    SECOND,
    FRACTION,
    OFFSET,
    FIELD_COUNT
} field;

static const char *const halves[] = {"am", "pm", NULL};
static const char *const names_of_utc[] = {"utc", "gmt", NULL};

enum { AM = 1, PM };

/* A number, or one of some words, whose value is its position from 1. */
typedef struct {
    field field;
    int fewest_digits, most_digits, least, most;
    const char *const *words;
    bool abbreviated;
} directive;

static const directive directives[UCHAR_MAX + 1] = {
    ['Y'] = {YEAR, 4, 4, 0, 9999},
    ['y'] = {YEAR, 2, 2, 0, 99},
    ['m'] = {MONTH, 1, 2, 1, 12},
    ['B'] = {MONTH, .words = td_month_names},
    ['b'] = {MONTH, .words = td_month_names, .abbreviated = true},
    ['d'] = {DAY, 1, 2, 1, 31},
    ['j'] = {DAY_OF_YEAR, 1, 3, 1, 366},
    ['A'] = {WEEKDAY, .words = td_weekday_names},
    ['a'] = {WEEKDAY, .words = td_weekday_names, .abbreviated = true},
    ['H'] = {HOUR, 1, 2, 0, 23},
    ['I'] = {HOUR, 1, 2, 1, 12},
    ['p'] = {HALF_OF_DAY, .words = halves},
    ['M'] = {MINUTE, 1, 2, 0, 59},
    ['S'] = {SECOND, 1, 2, 0, 61},
    ['f'] = {FRACTION},
    ['z'] = {OFFSET},
    ['Z'] = {OFFSET, .words = names_of_utc},
};

/* A number or a plain byte, in text whose numbers have all their digits. */
typedef struct {
    uint8_t at;
    char byte; /* itself, or the letter of the number's directive */
} fixed_piece;

enum { LONGEST_FIXED_TEXT = 48 };

/* A format of only numbers and plain bytes usually meets text of one size, with each piece in a known place. */
struct td_time_format {
    td_string text;
    size_t fixed_size; /* SIZE_MAX for any other format */
    size_t number_count, plain_count;
    fixed_piece numbers[FIELD_COUNT], plain[LONGEST_FIXED_TEXT];
};

static td_status refuse_directive(td_call *call, size_t arg, td_string written) {
    const char *hint = "the directives are %Y %y %m %B %b %d %j %A %a %H %I %p %M %S %f %z %Z and %%";
    if (td_string_is(written, "%F")) hint = "write %Y-%m-%d";
    if (td_string_is(written, "%T")) hint = "write %H:%M:%S";
    if (td_string_is(written, "%s")) hint = "ParseNumber reads a count of seconds";
    if (td_string_is(written, "%-")) hint = "leave out the -, since leading zeros are optional";
    return td_fail_arg(call, arg, TD_ERR_ARG, "format has %s, which is not supported; %s", td_quote(written).text,
                       hint);
}

static td_status check_format(td_call *call, size_t arg) {
    td_string format = *(const td_string *)call->args[arg].tensor.data;
    if (format.size > LONGEST_FORMAT)
        return td_fail_arg(call, arg, TD_ERR_ARG, "format has %zu bytes, but may have at most %d", format.size,
                           LONGEST_FORMAT);
    char letters[FIELD_COUNT] = {0}; /* of the directive that gives each field */
    bool has_directive = false;
    for (const char *at = format.bytes, *end = at + format.size; at < end; at++) {
        if (*at != '%') continue;
        if (++at == end) return refuse_directive(call, arg, td_str("%"));
        if (*at == '%') continue;
        field given = directives[(unsigned char)*at].field;
        if (given == NO_FIELD) {
            uint32_t character;
            size_t size = td_utf8_decode(at, end, &character);
            return refuse_directive(call, arg, td_span(at - 1, at + (size ? size : 1)));
        }
        if (letters[given])
            return td_fail_arg(call, arg, TD_ERR_ARG, "format gives one field twice, by %%%c and %%%c; keep one",
                               letters[given], *at);
        letters[given] = *at;
        has_directive = true;
    }
    if (!has_directive)
        return td_fail_arg(call, arg, TD_ERR_ARG,
                           "format %s has no directive; write one like %%d/%%m/%%Y %%H:%%M, or omit it for ISO 8601",
                           td_quote(format).text);
    if (letters[DAY_OF_YEAR] && (letters[MONTH] || letters[DAY]))
        return td_fail_arg(call, arg, TD_ERR_ARG, "format has %%j, so it must not give the month or its day too");
    if (letters[HALF_OF_DAY] && letters[HOUR] != 'I')
        return td_fail_arg(call, arg, TD_ERR_ARG, "format has %%p, so it must give the hour by %%I");
    return TD_OK;
}

/* Lists the pieces of a checked format. Returns the size of their text, or SIZE_MAX. */
static size_t place_pieces(td_time_format *format) {
    size_t size = 0;
    for (const char *at = format->text.bytes, *end = at + format->text.size; at < end; at++) {
        if (size >= LONGEST_FIXED_TEXT) return SIZE_MAX;
        if (*at != '%' || *++at == '%') {
            format->plain[format->plain_count++] = (fixed_piece){(uint8_t)size++, *at};
            continue;
        }
        int digits = directives[(unsigned char)*at].most_digits;
        if (digits == 0 || digits % 2 != 0) return SIZE_MAX;
        format->numbers[format->number_count++] = (fixed_piece){(uint8_t)size, *at};
        size += (size_t)digits;
    }
    return size;
}

td_status td_read_time_format(td_call *call, size_t arg, const td_time_format **format) {
    TD_TRY(check_format(call, arg));
    TD_NEW(td_time_format, made, 1, call->arena, call->err);
    made->text = *(const td_string *)call->args[arg].tensor.data;
    made->fixed_size = place_pieces(made);
    *format = made;
    return TD_OK;
}

/* What a directive's number gives its field. */
static int field_value(char letter, int number) {
    if (letter == 'y') return number + (number < 69 ? 2000 : 1900);
    return letter == 'I' ? number % 12 : number;
}

/* Sets the fields as read_fields would. False if the text strays from the fixed places, though it may still match;
 * read_fields then sets again any field that this has set. */
static bool read_fixed_fields(td_string text, const td_time_format *format, int *fields) {
    if (text.size != format->fixed_size) return false;
    for (size_t i = 0; i < format->plain_count; i++)
        if (text.bytes[format->plain[i].at] != format->plain[i].byte) return false;
    for (size_t i = 0; i < format->number_count; i++) {
        fixed_piece piece = format->numbers[i];
        const directive *wanted = &directives[(unsigned char)piece.byte];
        int number = td_two_digits(text.bytes + piece.at);
        if (wanted->most_digits == 4) {
            int last_two = td_two_digits(text.bytes + piece.at + 2);
            number = last_two < 0 ? -1 : number * 100 + last_two;
        }
        if (number < wanted->least || number > wanted->most) return false;
        fields[wanted->field] = field_value(piece.byte, number);
    }
    return true;
}

/* These return the end of what they have read, or NULL if it is not there. */

/* As many digits as keep the number within its range. */
static const char *read_number(const char *at, const char *end, const directive *number, int *value) {
    int count = 0, sum = 0;
    for (; at < end && count < number->most_digits && td_is_digit(*at); at++, count++) {
        int longer = sum * 10 + (*at - '0');
        if (longer > number->most) break;
        sum = longer;
    }
    *value = sum;
    return count >= number->fewest_digits && sum >= number->least ? at : NULL;
}

static const char *read_word(const char *at, const char *end, const directive *choice, int *value) {
    for (int i = 0; choice->words[i]; i++) {
        const char *word = choice->words[i];
        ptrdiff_t same = 0, most = choice->abbreviated ? ABBREVIATION : PTRDIFF_MAX;
        while (same < most && word[same] && same < end - at && ((at[same] ^ word[same]) & ~CASE_BIT) == 0) same++;
        if (same < most && word[same]) continue;
        *value = i + 1;
        return at + same;
    }
    return NULL;
}

static const char *read_directive(const char *at, const char *end, char letter, int *fields, td_written_time *time) {
    if (letter == 'f') return td_read_fraction(at, end, time);
    if (letter == 'z') return td_read_offset(at, end, time);
    if (letter == 'Z') time->has_offset = true;
    const directive *wanted = &directives[(unsigned char)letter];
    int *value = &fields[wanted->field];
    if (wanted->words) return read_word(at, end, wanted, value);
    if (letter == 'd' && end - at >= 2 && *at == ' ') return read_number(at + 1, at + 2, wanted, value);
    at = read_number(at, end, wanted, value);
    *value = field_value(letter, *value);
    return at;
}

static const char *skip_spaces(const char *at, const char *end) {
    while (at < end && td_is_space(*at)) at++;
    return at;
}

static const char *read_fields(const char *at, const char *end, td_string format, int *fields, td_written_time *time) {
    const char *next = format.bytes, *format_end = next + format.size;
    while (at && next < format_end) {
        char wanted = *next++;
        if (at == end) return NULL;
        bool follows_percent = wanted == '%';
        if (follows_percent) wanted = *next++;
        if (follows_percent && wanted != '%') {
            at = read_directive(at, end, wanted, fields, time);
        } else if (td_is_space(wanted)) {
            next = skip_spaces(next, format_end);
            at = td_is_space(*at) ? skip_spaces(at, end) : NULL;
        } else {
            at = td_lower_letter(*at) == td_lower_letter(wanted) ? at + 1 : NULL;
        }
    }
    return at;
}

td_time_outcome td_read_formatted_time(td_string text, const td_time_format *format, td_written_time *time) {
    int fields[FIELD_COUNT] = {[YEAR] = 1900, [MONTH] = 1, [DAY] = 1, [HALF_OF_DAY] = AM};
    const char *end = text.bytes + text.size;
    if (text.size > LONGEST_TEXT) return TD_TIME_MALFORMED;
    if (!read_fixed_fields(text, format, fields) && read_fields(text.bytes, end, format->text, fields, time) != end)
        return TD_TIME_MALFORMED;
    td_date date = {fields[YEAR], fields[MONTH], fields[DAY]};
    if (fields[DAY_OF_YEAR]) {
        date = td_date_of_day(td_day_of_date(date) + fields[DAY_OF_YEAR] - 1);
        if (date.year != fields[YEAR]) return TD_TIME_IMPOSSIBLE;
    }
    return td_set_clock(time, date, fields[HOUR] + (fields[HALF_OF_DAY] == PM ? 12 : 0), fields[MINUTE],
                        fields[SECOND]);
}

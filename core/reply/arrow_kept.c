#include "core/reply/arrow_kept.h"

#include "core/numbers/single.h"

#include <float.h>
#include <math.h>

enum { WORK_PER_FIELD = 40 };

static bool parse_integer(td_string text, bool *is_negative, uint64_t *size) {
    *is_negative = td_starts_with(text, "-");
    return td_parse_digits((td_string){text.bytes + *is_negative, text.size - *is_negative}, size);
}

static bool parse_int64(td_string text, int64_t *value) {
    bool is_negative;
    uint64_t size;
    if (!parse_integer(text, &is_negative, &size) || size > (uint64_t)INT64_MAX + is_negative) return false;
    *value = (int64_t)(is_negative ? -size : size);
    return true;
}

/* A fraction means the nearest float, but an integer may be an id, whose every digit counts. */
static bool parse_float64(td_string text, double *value) {
    const char *end = text.bytes + text.size;
    if (td_parse_float64(text.bytes, end, value) != end) return false;
    if (!isfinite(*value)) return !td_is_digit(end[-1]);
    bool is_fraction =
        memchr(text.bytes, '.', text.size) || memchr(text.bytes, 'e', text.size) || memchr(text.bytes, 'E', text.size);
    return is_fraction || fabs(*value) < ldexp(1, DBL_MANT_DIG);
}

static bool parse(td_kept_field field, const td_tensor *column, size_t row) {
    if (column->dtype != TD_STRING && !field.is_json) return false;
    switch (column->dtype) {
    case TD_BOOL:
        ((uint8_t *)column->data)[row] = td_string_is(field.text, "true");
        return ((uint8_t *)column->data)[row] || td_string_is(field.text, "false");
    case TD_INT64: return parse_int64(field.text, (int64_t *)column->data + row);
    case TD_UINT64: return td_parse_digits(field.text, (uint64_t *)column->data + row);
    case TD_FLOAT64: return parse_float64(field.text, (double *)column->data + row);
    default: ((td_string *)column->data)[row] = field.text; return true;
    }
}

/* False if the column's dtype does not hold them all. */
static bool fill(const td_kept_fields *kept, size_t position, const td_tensor *column) {
    const size_t width = td_dtype_size(column->dtype);
    for (size_t row = 0; row < (size_t)column->shape[0]; row++) {
        td_kept_field field = td_kept_at(kept, (int64_t)row, position);
        if (!td_kept_is_null(field)) {
            if (!parse(field, column, row)) return false;
        } else if (column->dtype == TD_STRING) {
            ((td_string *)column->data)[row] = td_str("");
        } else {
            memset((char *)column->data + row * width, 0, width);
        }
    }
    return true;
}

td_status td_write_kept_column(td_arrow_writer writer, const td_result *result, size_t position, td_arrow_node node) {
    const int64_t count = td_reply_record_count(result);
    TD_NEW(uint8_t, bits, ((size_t)count + 7) / 8, writer.arena, writer.err);
    td_arrow_validity valid = {bits};
    for (int64_t row = 0; row < count; row++) {
        bool is_given = !td_kept_is_null(td_kept_at(&result->kept, row, position));
        bits[row / 8] |= (uint8_t)(is_given << row % 8);
        valid.null_count += !is_given;
    }

    TD_NEW(td_string, room, (size_t)count, writer.arena, writer.err); /* no element is wider */
    td_value column = {.name = result->kept.names[position], .tensor = {.rank = 1, .shape = {count}, .data = room}};
    static const td_dtype choices[] = {TD_BOOL, TD_INT64, TD_UINT64, TD_FLOAT64, TD_STRING}; /* the last holds all */
    const size_t last = sizeof choices / sizeof *choices - 1;
    for (size_t choice = valid.null_count < count ? 0 : last; choice <= last; choice++) {
        TD_TRY(td_work_charge(&writer.arena->work, (size_t)count * WORK_PER_FIELD, writer.err));
        column.tensor.dtype = choices[choice];
        if (fill(&result->kept, position, &column.tensor)) break;
    }
    return td_write_arrow_column(writer, &column, valid, node);
}

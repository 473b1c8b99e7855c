#include "config/quantity.h"

typedef struct {
    const char *name;
    uint64_t scale;
} unit;

/* Ki, Mi, Gi and Ti are how Kubernetes spells them. */
static const unit size_units[] = {
    {"", 1},
    {"B", 1},
    {"kB", 1000},
    {"MB", 1000000},
    {"GB", 1000000000},
    {"TB", 1000000000000},
    {"KiB", 1ULL << 10},
    {"MiB", 1ULL << 20},
    {"GiB", 1ULL << 30},
    {"TiB", 1ULL << 40},
    {"Ki", 1ULL << 10},
    {"Mi", 1ULL << 20},
    {"Gi", 1ULL << 30},
    {"Ti", 1ULL << 40},
    {0},
};
static const unit time_units[] = {{"", 1000}, {"s", 1000}, {"ms", 1}, {0}};

typedef struct {
    td_string whole, fraction, unit;
} quantity;

static td_string take_digits(td_string *text) {
    td_string digits = {text->bytes, 0};
    while (digits.size < text->size && td_is_digit(text->bytes[digits.size])) digits.size++;
    *text = (td_string){text->bytes + digits.size, text->size - digits.size};
    return digits;
}

static quantity split_quantity(td_string text) {
    text = td_trim(text);
    quantity parts = {.whole = take_digits(&text)};
    if (text.size > 1 && text.bytes[0] == '.' && td_is_digit(text.bytes[1])) {
        text = (td_string){text.bytes + 1, text.size - 1};
        parts.fraction = take_digits(&text);
    }
    parts.unit = td_trim(text);
    return parts;
}

/* NULL if there is no number, or its unit is none of these. */
static const unit *find_unit(const quantity *parts, const unit *units) {
    if (!parts->whole.size && !parts->fraction.size) return NULL;
    for (; units->name; units++)
        if (td_equal_ignoring_case(parts->unit, units->name)) return units;
    return NULL;
}

static td_status multiply(const quantity *parts, uint64_t scale, const char *smallest, uint64_t *value, td_error *err) {
    /* Long multiplication from the last digit, which is exact for a fraction of any length. */
    uint64_t carry = 0;
    for (size_t i = parts->fraction.size; i > 0; i--) {
        carry += (uint64_t)(parts->fraction.bytes[i - 1] - '0') * scale;
        if (carry % 10) return td_fail(err, TD_ERR_ARG, NULL, "must be a whole number of %s", smallest);
        carry /= 10;
    }
    uint64_t whole = 0;
    if ((parts->whole.size && !td_parse_digits(parts->whole, &whole)) || __builtin_mul_overflow(whole, scale, value) ||
        __builtin_add_overflow(*value, carry, value))
        return td_fail(err, TD_ERR_ARG, NULL, "that is too large");
    return TD_OK;
}

td_status td_parse_count(td_string text, uint64_t *value, td_error *err) {
    quantity parts = split_quantity(text);
    if (!parts.whole.size || parts.fraction.size || parts.unit.size)
        return td_fail(err, TD_ERR_ARG, NULL, "must be a whole number, in digits alone");
    return multiply(&parts, 1, "units", value, err);
}

td_status td_parse_size(td_string text, uint64_t *value, td_error *err) {
    quantity parts = split_quantity(text);
    const unit *found = find_unit(&parts, size_units);
    if (!found && parts.unit.size == 1 && strchr("kKmMgGtT", parts.unit.bytes[0])) {
        int prefix = parts.unit.bytes[0] & ~0x20;
        return td_fail(err, TD_ERR_ARG, NULL,
                       "that is ambiguous: write %ciB for a power of 1024, or %cB for a power of 1000", prefix, prefix);
    }
    /* With no unit, 1.000 may well mean a thousand. */
    if (!found || (found->scale == 1 && parts.fraction.size))
        return td_fail(err, TD_ERR_ARG, NULL, "must be a size such as 65536, 64MiB or 1.5GB");
    return multiply(&parts, found->scale, "bytes", value, err);
}

td_status td_parse_milliseconds(td_string text, uint64_t *value, td_error *err) {
    quantity parts = split_quantity(text);
    const unit *found = find_unit(&parts, time_units);
    if (!found) return td_fail(err, TD_ERR_ARG, NULL, "must be a number of seconds such as 30 or 0.25");
    return multiply(&parts, found->scale, "milliseconds", value, err);
}

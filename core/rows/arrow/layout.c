#include "core/rows/arrow/layout.h"

enum { VIEW_BYTES = 16, WIDEST_VALUE = 32 };

static const struct {
    const char *format;
    td_arrow_layout layout;
} plain_formats[] = {
    {"n", {TD_ARROW_NULL}},
    {"b", {TD_ARROW_BOOL}},
    {"c", {TD_ARROW_NUMBER, 1, TD_INT8}},
    {"C", {TD_ARROW_NUMBER, 1, TD_UINT8}},
    {"s", {TD_ARROW_NUMBER, 2, TD_INT16}},
    {"S", {TD_ARROW_NUMBER, 2, TD_UINT16}},
    {"i", {TD_ARROW_NUMBER, 4, TD_INT32}},
    {"I", {TD_ARROW_NUMBER, 4, TD_UINT32}},
    {"l", {TD_ARROW_NUMBER, 8, TD_INT64}},
    {"L", {TD_ARROW_NUMBER, 8, TD_UINT64}},
    {"e", {TD_ARROW_NUMBER, 2, TD_FLOAT16}},
    {"f", {TD_ARROW_NUMBER, 4, TD_FLOAT32}},
    {"g", {TD_ARROW_NUMBER, 8, TD_FLOAT64}},
    {"u", {TD_ARROW_TEXT, 4}},
    {"z", {TD_ARROW_TEXT, 4}},
    {"U", {TD_ARROW_TEXT, 8}},
    {"Z", {TD_ARROW_TEXT, 8}},
    {"vu", {TD_ARROW_TEXT_VIEW, VIEW_BYTES}},
    {"vz", {TD_ARROW_TEXT_VIEW, VIEW_BYTES}},
    {"+s", {TD_ARROW_STRUCT}},
    {"+l", {TD_ARROW_LIST, 4}},
    {"+L", {TD_ARROW_LIST, 8}},
    {"+vl", {TD_ARROW_LIST_VIEW, 4}},
    {"+vL", {TD_ARROW_LIST_VIEW, 8}},
    {"_pli128", {TD_ARROW_DECIMAL, 16}}, /* polars' own */
    {"_plu128", {TD_ARROW_DECIMAL, 16, .is_unsigned = true}},
    {"tdD", {TD_ARROW_NUMBER, 4, TD_INT32, {TD_DATES, TD_DAYS, 1}}},
    {"tdm", {TD_ARROW_NUMBER, 8, TD_INT64, {TD_DATES, TD_MILLISECONDS, 1}}},
};

static const td_arrow_layout unreadable = {TD_ARROW_UNREADABLE};

static td_arrow_layout times_in(char unit, td_time_kind kind) {
    static const char units[] = {'s', 'm', 'u', 'n'};
    const char *found = memchr(units, unit, sizeof units);
    if (!found) return unreadable;
    return (td_arrow_layout){TD_ARROW_NUMBER, 8, TD_INT64, {kind, (td_tick)(TD_SECONDS + (found - units)), 1}};
}

static td_arrow_layout fixed_size(td_arrow_kind kind, const char *digits) {
    uint64_t size;
    return td_parse_digits(td_str(digits), &size) && size <= INT32_MAX ? (td_arrow_layout){kind, size} : unreadable;
}

/* PRECISION,SCALE and perhaps ,BITS */
static td_arrow_layout decimal(td_string parameters) {
    td_split(&parameters, ',');
    if (!parameters.bytes) return unreadable;
    td_string digits = td_split(&parameters, ',');
    bool is_negative = td_starts_with(digits, "-");
    uint64_t scale, bits = 128;
    if (!td_parse_digits((td_string){digits.bytes + is_negative, digits.size - is_negative}, &scale)) return unreadable;
    if (scale > INT32_MAX || (parameters.bytes && !td_parse_digits(parameters, &bits))) return unreadable;
    if (bits != 32 && bits != 64 && bits != 128 && bits != 256) return unreadable;
    return (td_arrow_layout){TD_ARROW_DECIMAL, bits / 8, .scale = is_negative ? -(int)scale : (int)scale};
}

static td_arrow_layout layout_of(const char *format) {
    for (size_t i = 0; i < sizeof plain_formats / sizeof *plain_formats; i++)
        if (*format == *plain_formats[i].format && strcmp(format, plain_formats[i].format) == 0)
            return plain_formats[i].layout;
    td_string text = td_str(format);
    if (td_starts_with(text, "ts")) {
        td_arrow_layout layout = times_in(format[2], TD_INSTANTS);
        layout.times.is_zoned = text.size > strlen("tsu:"); /* which zone changes only how they are shown */
        return layout;
    }
    if (td_starts_with(text, "tD")) return times_in(format[2], TD_DURATIONS);
    if (td_starts_with(text, "w:")) return fixed_size(TD_ARROW_FIXED_TEXT, format + 2);
    if (td_starts_with(text, "+w:")) return fixed_size(TD_ARROW_FIXED_LIST, format + 3);
    if (td_starts_with(text, "d:")) return decimal(td_str(format + 2));
    return unreadable;
}

static td_status fail_unreadable(const char *format, const td_place *place, td_error *err) {
    static const struct {
        const char *prefix, *name;
    } known[] = {{"+m", "map"}, {"+u", "union"}, {"+r", "run-end encoded"}, {"tt", "time of day"}, {"ti", "interval"}};
    const char *name = "unknown";
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (td_starts_with(td_str(format), known[i].prefix)) name = known[i].name;
    return td_fail(err, TD_ERR_DTYPE, place,
                   "column %s has an Arrow type that cannot be read: %s (format %s); cast it to numbers, text, "
                   "timestamps, lists or structs",
                   td_place_text(place).text, name, td_quote(td_str(format)).text);
}

td_status td_arrow_fail_malformed(const td_place *place, const char *problem, td_error *err) {
    return td_fail(err, TD_ERR_MALFORMED, place, "the Arrow array of %s is malformed: %s",
                   place ? td_place_text(place).text : "the batch", problem);
}

static bool has_buffers(td_arrow_layout layout, const struct ArrowArray *array) {
    static const int64_t counts[] = {
        [TD_ARROW_BOOL] = 2,       [TD_ARROW_NUMBER] = 2,     [TD_ARROW_DECIMAL] = 2, [TD_ARROW_TEXT] = 3,
        [TD_ARROW_TEXT_VIEW] = 3,  [TD_ARROW_FIXED_TEXT] = 2, [TD_ARROW_LIST] = 2,    [TD_ARROW_LIST_VIEW] = 3,
        [TD_ARROW_FIXED_LIST] = 1, [TD_ARROW_STRUCT] = 1,
    };
    int64_t count = counts[layout.kind];
    if (count == 0) return true;
    if (array->n_buffers < count || !array->buffers) return false;
    if (array->length == 0) return true;
    if (array->null_count > 0 && !array->buffers[0]) return false;
    if (count == 1 || (layout.kind == TD_ARROW_FIXED_TEXT && layout.width == 0)) return true;
    return array->buffers[1] && (layout.kind != TD_ARROW_LIST_VIEW || array->buffers[2]);
}

static bool has_children(td_arrow_layout layout, const struct ArrowSchema *schema, const struct ArrowArray *array) {
    int64_t count = layout.kind == TD_ARROW_STRUCT ? schema->n_children : td_arrow_is_list(layout);
    if (count < 0 || schema->n_children != count || array->n_children != count) return false;
    if (count > 0 && (!schema->children || !array->children)) return false;
    for (int64_t i = 0; i < count; i++)
        if (!schema->children[i] || !array->children[i]) return false;
    return true;
}

/* So that no position in a buffer can overflow. */
static bool has_possible_size(td_arrow_layout layout, const struct ArrowArray *array) {
    if (array->length < 0 || array->offset < 0) return false;
    uint64_t end = (uint64_t)array->length + (uint64_t)array->offset;
    return td_size_mul(end + 1, layout.width + WIDEST_VALUE) <= INT64_MAX;
}

td_status td_arrow_check(const struct ArrowSchema *schema, const struct ArrowArray *array, const td_place *place,
                         td_arrow_layout *layout, td_error *err) {
    if (!schema->format) return td_arrow_fail_malformed(place, "it has no format", err);
    *layout = layout_of(schema->format);
    if (layout->kind == TD_ARROW_UNREADABLE) return fail_unreadable(schema->format, place, err);
    if (!has_possible_size(*layout, array))
        return td_arrow_fail_malformed(place, "its length or offset is impossible", err);
    if (!has_buffers(*layout, array)) return td_arrow_fail_malformed(place, "it lacks a buffer", err);
    if (!has_children(*layout, schema, array))
        return td_arrow_fail_malformed(place, "its children are not those of its type", err);
    if (!schema->dictionary) return TD_OK;
    bool has_indices = layout->kind == TD_ARROW_NUMBER && td_dtype_in(layout->dtype, TD_INTEGERS);
    if (has_indices && array->dictionary && !schema->dictionary->dictionary) return TD_OK;
    return td_arrow_fail_malformed(place, "a dictionary needs integer indices and plain values", err);
}

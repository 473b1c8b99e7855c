#include "core/pipeline/bind/value.h"

/* A typed value has one reading, which serves every use. */
static td_reading *find_reading(const td_value *value, td_dtype dtype, unsigned flags) {
    for (td_reading *reading = value->readings; reading; reading = reading->next)
        if (!value->bare || (reading->tensor.dtype == dtype && reading->flags == flags)) return reading;
    return NULL;
}

td_status td_value_read(td_value *value, td_dtype dtype, unsigned flags, td_reading **reading, td_arena *arena,
                        td_error *err) {
    *reading = find_reading(value, dtype, flags);
    if (*reading) return TD_OK;

    TD_NEW(td_reading, fresh, 1, arena, err);
    *fresh = (td_reading){.next = value->readings, .flags = flags, .tensor = value->tensor};
    if (value->bare) TD_TRY(value->bare->read(value, dtype, flags, &fresh->tensor, arena, err));
    value->readings = fresh;
    *reading = fresh;
    return TD_OK;
}

static bool is_bare(const td_value *value) {
    return value && value->bare;
}

static const char *kind_name(unsigned has) {
    if (has & TD_HAS_STRING) return "strings";
    return has & TD_HAS_BOOL ? "booleans" : "numbers";
}

static td_dtype natural_dtype(unsigned has) {
    if (has & TD_HAS_STRING) return TD_STRING;
    return has & TD_HAS_BOOL ? TD_BOOL : TD_FLOAT64;
}

/* Sets *has to all that the bare values are written with. Strings and booleans each mix with nothing but null. */
static td_status join_kinds(td_value *const *values, size_t count, unsigned *has, td_error *err) {
    bool any_string = false;
    for (size_t i = 0; i < count; i++)
        if (is_bare(values[i]) && values[i]->bare->has & TD_HAS_STRING) any_string = true;

    *has = 0; /* of the values before i, which do not mix */
    for (size_t i = 0; i < count; i++) {
        if (!is_bare(values[i])) continue;
        const td_bare *bare = values[i]->bare;
        unsigned before = *has;
        *has |= any_string && bare->is_text ? TD_HAS_STRING : bare->has; /* beside strings, ?x=1 is a string too */
        unsigned exclusive = *has & TD_HAS_STRING ? TD_HAS_STRING : *has & TD_HAS_BOOL;
        unsigned others = *has & ~(exclusive | TD_HAS_NULL);
        if (exclusive && others)
            return td_fail(err, TD_ERR_DTYPE, &values[i]->place,
                           "%s %s %s and %s; to convert, declare the dtype, as in {\"dtype\":\"float32\",\"data\":...}",
                           td_place_text(&values[i]->place).text, before ? "and the values before it mix" : "mixes",
                           kind_name(exclusive), kind_name(others));
    }
    return TD_OK;
}

static td_status read_all(td_value *const *values, size_t count, td_dtype dtype, unsigned flags, td_arena *arena,
                          td_error *err) {
    td_reading *reading;
    for (size_t i = 0; i < count; i++)
        if (is_bare(values[i])) TD_TRY(td_value_read(values[i], dtype, flags, &reading, arena, err));
    return TD_OK;
}

/* Integers are int64, or uint64 if that alone holds them. */
static td_status choose_integer(td_value *const *values, size_t count, unsigned flags, td_dtype *dtype, td_arena *arena,
                                td_error *err) {
    *dtype = TD_INT64;
    td_status status = read_all(values, count, TD_INT64, flags, arena, err);
    if (status != TD_ERR_VALUE) return status;
    td_error signed_error = *err;
    *dtype = TD_UINT64;
    status = read_all(values, count, TD_UINT64, flags, arena, err);
    if (status != TD_ERR_VALUE) return status;
    *err = signed_error;
    return td_error_append(err, "; for rounded values, declare a float dtype");
}

td_status td_values_infer(td_value *const *values, size_t count, td_dtype_set allowed, td_dtype *dtype, unsigned *flags,
                          td_arena *arena, td_error *err) {
    unsigned has;
    TD_TRY(join_kinds(values, count, &has, err));
    *flags |= TD_READ_INFERRED;
    if (has == TD_HAS_INTEGER && td_dtype_in(TD_UINT64, allowed))
        return choose_integer(values, count, *flags, dtype, arena, err);

    /* If the natural dtype is not allowed, take one that is: reading then names the value that does not fit it. */
    *dtype = natural_dtype(has);
    static const td_dtype fallbacks[] = {TD_FLOAT64, TD_INT64, TD_STRING, TD_BOOL};
    for (size_t i = 0; i < sizeof fallbacks / sizeof *fallbacks && !td_dtype_in(*dtype, allowed); i++)
        if (td_dtype_in(fallbacks[i], allowed)) *dtype = fallbacks[i];
    for (int other = 0; other < TD_DTYPE_COUNT && !td_dtype_in(*dtype, allowed); other++) *dtype = (td_dtype)other;
    return TD_OK;
}

td_status td_value_settle(td_value *value, td_dtype_set allowed, td_tensor *out, td_arena *arena, td_error *err) {
    td_dtype dtype = value->tensor.dtype;
    unsigned flags = 0;
    if (value->bare) TD_TRY(td_values_infer(&value, 1, allowed, &dtype, &flags, arena, err));
    td_reading *reading;
    TD_TRY(td_value_read(value, dtype, flags, &reading, arena, err));
    *out = reading->tensor;
    return TD_OK;
}

td_status td_values_index(td_values values, td_index *index, td_arena *arena, td_error *err) {
    TD_NEW(td_string, names, values.count, arena, err);
    for (size_t i = 0; i < values.count; i++) names[i] = values.items[i].name;
    int64_t repeated;
    TD_TRY(td_index_build_names(index, names, values.count, &repeated, arena, err));
    if (repeated < 0) return TD_OK;
    const td_value *second = &values.items[repeated];
    return td_fail(err, TD_ERR_ARG, &second->place, "the name %s is given twice, the second time at %s",
                   td_quote(second->name).text, td_place_text(&second->place).text);
}

#include "core/stored/declaration_read.h"

#include "core/base/names.h"
#include "core/stored/default.h"
#include "core/stored/gap_words.h"
#include "core/stored/missing.h"
#include "core/stored/paths.h"
#include "core/stored/range.h"

enum {
    DTYPE,
    SHAPE,
    RAGGED,
    DEFAULT,
    DESCRIPTION,
    FROM,
    MISSING,
    ITEM_DEFAULT,
    UNIT,
    OPTIONAL,
    STEPS_UNIT,
    TIME,
    BARE_NUMBERS,
    CSV,
    CSV_KEEPS,
    DEFAULT_FOR_NULL,
    RANGE
};

typedef struct {
    td_declaration *declaration;
    unsigned seen;
    td_json_shape shape;
    uint32_t kept_words;
} declaration_object;

/* The first of `names` stands for a key that is left out, so a file cannot choose it. */
static td_status read_choice(td_json *json, const td_place *place, const char *const *names, const char *choices,
                             unsigned *choice) {
    td_string name;
    TD_TRY(td_json_string(json, place, &name));
    int found = td_name_index(name, names);
    if (found <= 0)
        return td_fail(json->err, TD_ERR_ARG, place, "%s must be %s, not %s", td_place_text(place).text, choices,
                       td_quote(name).text);
    *choice = (unsigned)found;
    return TD_OK;
}

static td_status read_unit(td_json *json, const td_place *place, td_time_unit *unit) {
    return read_choice(json, place, td_time_unit_names, "s, ms, us or ns", unit);
}

static td_status read_presence(td_json *json, const td_place *place, td_presence *presence) {
    static const char *const names[] = {"", "in_records", NULL};
    if (td_json_peek(json) == '"') return read_choice(json, place, names, "true, false or \"in_records\"", presence);
    bool is_optional;
    TD_TRY(td_json_bool(json, place, &is_optional));
    *presence = is_optional ? TD_OPTIONAL : TD_REQUIRED;
    return TD_OK;
}

static td_status read_negated(td_json *json, const td_place *place, bool *is_false) {
    TD_TRY(td_json_bool(json, place, is_false));
    *is_false = !*is_false;
    return TD_OK;
}

static td_status visit_kept_word(td_json *json, const td_place *place, void *context) {
    td_string word;
    TD_TRY(td_json_string(json, place, &word));
    *(uint32_t *)context |= td_gap_word_bit(word);
    return TD_OK;
}

static td_status visit_member(td_json *json, const td_place *place, void *context) {
    static const char *const keys[] = {
        "dtype",        "shape",        "ragged",    "default",          "description", "from",
        "missing",      "item_default", "unit",      "optional",         "steps_unit",  "time",
        "bare_numbers", "csv",          "csv_keeps", "default_for_null", "range",       NULL};
    static const char *const dialects[] = {"", "pandas", "polars", NULL};
    declaration_object *object = context;
    td_declaration *declaration = object->declaration;
    int key;
    TD_TRY(td_json_key(place, keys, &object->seen, &key, json->err));
    switch (key) {
    case DTYPE: return td_json_read_dtype(json, place, &declaration->type.dtype);
    case SHAPE: return td_json_read_shape(json, place, TD_UNKNOWN_SIZE, &object->shape);
    case RAGGED: return td_json_bool(json, place, &declaration->type.ragged);
    case DESCRIPTION: return td_json_string(json, place, &declaration->description);
    case FROM: return td_path_read(json, place, &declaration->path);
    case UNIT: return read_unit(json, place, &declaration->number_unit);
    case STEPS_UNIT: return read_unit(json, place, &declaration->unit);
    case TIME: return read_choice(json, place, td_time_sort_names, "naive, zoned or duration", &declaration->time);
    case BARE_NUMBERS: return read_negated(json, place, &declaration->refuses_bare_numbers);
    case DEFAULT_FOR_NULL: return read_negated(json, place, &declaration->null_is_not_absent);
    case OPTIONAL: return read_presence(json, place, &declaration->presence);
    case CSV: return read_choice(json, place, dialects, "pandas or polars", &declaration->csv);
    case CSV_KEEPS: return td_json_array(json, place, visit_kept_word, &object->kept_words);
    case MISSING:
        if (td_json_peek(json) != '[') return td_json_fail_type(json, place, "a list of values");
        return td_json_skip(json, &declaration->missing.written);
    case RANGE:
        if (td_json_peek(json) != '[') return td_json_fail_type(json, place, "[low,high]");
        return td_json_skip(json, &declaration->range.written);
    case ITEM_DEFAULT:
        if (strchr("[{", td_json_peek(json))) return td_json_fail_type(json, place, "a single value");
        return td_json_skip(json, &declaration->item_fallback.written);
    default:
        if (td_json_peek(json) == '{') return td_json_fail_type(json, place, "a value or a list");
        return td_json_skip(json, &declaration->fallback.written);
    }
}

/* Sequences are declared as replies show them, [B,-1,...], or by the shape of their concatenated rows. */
static td_status set_shape(td_tensor *type, const td_json_shape *shape, const td_place *place, td_error *err) {
    const int64_t *extents = shape->extents;
    int rank = shape->rank;
    if (type->ragged && rank > 1 && extents[1] == TD_UNKNOWN_SIZE) {
        type->batch = *extents++;
        rank--;
    }
    if (type->ragged && (rank == 0 || extents[0] != TD_UNKNOWN_SIZE))
        return td_fail(err, TD_ERR_SHAPE, place, "%s is ragged, so its shape must start with [-1,-1",
                       td_place_text(place).text);
    td_value sized = {.place = *place};
    TD_TRY(td_value_set_shape(&sized, extents, rank, err));
    type->rank = rank;
    memcpy(type->shape, sized.tensor.shape, sizeof type->shape);
    return TD_OK;
}

static td_status settle_type(const declaration_object *object, const td_place *place, td_error *err) {
    td_declaration *declaration = object->declaration;
    td_tensor *type = &declaration->type;
    if (!td_json_has_key(object->seen, DTYPE))
        return td_fail(err, TD_ERR_ARG, place, "%s has no \"dtype\"", td_place_text(place).text);
    if (declaration->number_unit && type->dtype != TD_INT64)
        return td_fail(err, TD_ERR_DTYPE, place, "%s has a \"unit\", so its dtype must be int64",
                       td_place_text(place).text);
    if (td_reads_items(declaration)) {
        if (td_json_has_key(object->seen, RAGGED) && !type->ragged)
            return td_fail(err, TD_ERR_SHAPE, place, "%s has a * in \"from\", so it is ragged",
                           td_place_text(place).text);
        type->ragged = true;
    }
    return td_json_has_key(object->seen, SHAPE) ? set_shape(type, &object->shape, place, err) : TD_OK;
}

static td_status fail_lone_key(const td_place *place, const char *has, const char *needs, td_error *err) {
    return td_fail(err, TD_ERR_ARG, place, "%s has %s, so it needs %s", td_place_text(place).text, has, needs);
}

static td_status settle_reading(const declaration_object *object, const td_place *place, td_error *err) {
    td_declaration *declaration = object->declaration;
    bool has_default = td_json_has_key(object->seen, DEFAULT);
    if (!td_json_has_key(object->seen, OPTIONAL)) declaration->presence = has_default ? TD_OPTIONAL : TD_REQUIRED;
    if (declaration->presence != TD_REQUIRED && !has_default)
        return fail_lone_key(place, "\"optional\"", "a \"default\"", err);
    if (!declaration->number_unit && (declaration->unit || declaration->time || declaration->refuses_bare_numbers))
        return fail_lone_key(place, "\"time\", \"bare_numbers\" or \"steps_unit\"", "a \"unit\"", err);
    if (!declaration->unit) declaration->unit = declaration->number_unit;
    if (declaration->csv == TD_PANDAS_CSV)
        declaration->csv_gap_words = TD_ALL_GAP_WORDS & ~object->kept_words;
    else if (td_json_has_key(object->seen, CSV_KEEPS))
        return fail_lone_key(place, "\"csv_keeps\"", "\"csv\": \"pandas\"", err);
    return TD_OK;
}

td_status td_declaration_read(td_json *json, const td_place *place, td_declaration *declaration) {
    TD_NEW(char, name, place->key.size + 1, json->arena, json->err);
    memcpy(name, place->key.bytes, place->key.size);
    *declaration =
        (td_declaration){.name = {name, place->key.size}, .type = {.rank = TD_UNKNOWN_RANK, .batch = TD_UNKNOWN_SIZE}};
    declaration_object object = {.declaration = declaration};
    TD_TRY(td_json_object(json, place, visit_member, &object));
    if (!td_json_has_key(object.seen, FROM))
        TD_TRY(td_path_of_name(declaration->name, &declaration->path, json->arena, json->err));
    TD_TRY(settle_type(&object, place, json->err));
    TD_TRY(settle_reading(&object, place, json->err));

    td_place missing = td_place_key(place, "missing"), item_default = td_place_key(place, "item_default");
    if (td_json_has_key(object.seen, MISSING)) TD_TRY(td_missing_read(declaration, &missing, json->arena, json->err));
    if (td_json_has_key(object.seen, ITEM_DEFAULT))
        TD_TRY(td_item_default_read(declaration, &item_default, json->arena, json->err));
    td_place fallback = td_place_key(place, "default"), range = td_place_key(place, "range");
    if (td_json_has_key(object.seen, DEFAULT)) TD_TRY(td_default_read(declaration, &fallback, json->arena, json->err));
    return td_json_has_key(object.seen, RANGE) ? td_range_read(declaration, &range, json->arena, json->err) : TD_OK;
}

#include "core/rows/json/kept.h"

#include <strings.h>

static td_status keep_value(td_json *json, const td_place *place, td_kept_field *kept) {
    td_kept_field field = {.is_json = td_json_peek(json) != '"'};
    TD_TRY(field.is_json ? td_json_skip(json, &field.text) : td_json_string(json, place, &field.text));
    if (!td_is_utf8(field.text))
        return td_fail(json->err, TD_ERR_MALFORMED, place, "%s is not UTF-8", td_place_text(place).text);
    *kept = field;
    return TD_OK;
}

td_status td_keep_json_value(td_json json, const td_place *place, td_kept_field *kept) {
    return keep_value(&json, place, kept);
}

typedef struct {
    const td_string *names; /* from the object that is searched */
    td_kept_field *fields;
    size_t count;
} kept_search;

/* As for inputs, letter case and outer spaces do not matter while the very name is absent. */
static bool pass_similar_key(const kept_search *search, size_t position, td_string key, td_string *below) {
    td_string bare = td_trim(key);
    if (search->fields[position].text.bytes || !bare.size || bare.size > below->size) return false;
    if (strncasecmp(bare.bytes, below->bytes, bare.size) != 0) return false;
    for (size_t i = 0; i < search->count; i++)
        if (td_string_equal(search->names[i], key)) return false;
    return td_kept_name_pass(below, (td_string){below->bytes, bare.size});
}

static td_status visit_member(td_json *json, const td_place *place, void *context) {
    const kept_search *search = context;
    td_json value = *json;
    TD_TRY(td_json_skip(json, NULL)); /* which also bounds the depth */
    for (size_t i = 0; i < search->count; i++) {
        td_string below = search->names[i];
        if (!td_kept_name_pass(&below, place->key) && !pass_similar_key(search, i, place->key, &below)) continue;
        td_json own = value;
        if (!below.size)
            TD_TRY(keep_value(&own, place, &search->fields[i]));
        else if (td_json_peek(&own) == '{')
            TD_TRY(td_json_object(&own, place, visit_member, &(kept_search){&below, &search->fields[i], 1}));
    }
    return TD_OK;
}

td_status td_keep_json_record(td_records *records, td_json json, const td_place *place) {
    const td_read_options *options = &records->inputs->options;
    kept_search search = {options->kept_names, .count = options->kept_count};
    TD_TRY(td_start_kept_fields(records, &search.fields));
    return td_json_object(&json, place, visit_member, &search);
}

td_status td_keep_json_column(td_inputs *inputs, td_json json, const td_place *place) {
    int64_t position = td_kept_position(&inputs->options, place->key);
    if (position < 0) return TD_OK;
    if (!inputs->kept_columns) {
        TD_NEW(td_string, columns, inputs->options.kept_count, inputs->arena, inputs->err);
        inputs->kept_columns = columns;
    }
    if (td_json_peek(&json) != '[')
        return td_json_fail_type(&json, place, "a list, with a value to keep for each record");
    return td_json_skip(&json, &inputs->kept_columns[position]);
}

#include "core/rows/json/kept.h"

static td_status keep_value(td_json *json, const td_place *place, td_kept_field *kept) {
    td_kept_field field = {.is_json = td_json_peek(json) != '"'};
    TD_TRY(field.is_json ? td_json_skip(json, &field.text) : td_json_string(json, place, &field.text));
    if (!td_is_utf8(field.text))
        return td_fail(json->err, TD_ERR_MALFORMED, place, "%s is not UTF-8", td_place_text(place).text);
    *kept = field;
    return TD_OK;
}

typedef struct {
    const td_string *names; /* from the object that is searched */
    td_kept_field *fields;
    size_t count;
} kept_search;

static bool pass_similar_key(const kept_search *search, size_t position, td_string key, td_string *below) {
    if (search->fields[position].text.bytes || !td_kept_name_pass_similar(below, key)) return false;
    for (size_t i = 0; i < search->count; i++)
        if (td_string_equal(search->names[i], key)) return false;
    return true;
}

static td_status visit_member(td_json *json, const td_place *place, void *context) {
    const kept_search *search = context;
    td_json value = *json;
    TD_TRY(td_json_skip(json, NULL)); /* which also bounds the depth */
    for (size_t i = 0; i < search->count; i++) {
        td_string below = search->names[i];
        if (!td_kept_name_pass(&below, place->key) && !pass_similar_key(search, i, place->key, &below)) continue;
        TD_TRY(td_keep_json_value(value, place, below, &search->fields[i]));
    }
    return TD_OK;
}

td_status td_keep_json_value(td_json json, const td_place *place, td_string below, td_kept_field *kept) {
    if (!below.size) return keep_value(&json, place, kept);
    return td_json_peek(&json) == '{' ? td_json_object(&json, place, visit_member, &(kept_search){&below, kept, 1})
                                      : TD_OK;
}

td_status td_keep_json_record(td_records *records, td_json json, const td_place *place) {
    const td_read_options *options = &records->inputs->options;
    kept_search search = {options->kept_names, .count = options->kept_count};
    TD_TRY(td_start_kept_fields(records, &search.fields));
    return td_json_object(&json, place, visit_member, &search);
}

td_status td_keep_json_column(td_inputs *inputs, td_json json, const td_place *place) {
    for (size_t i = 0; i < inputs->options.kept_count; i++) {
        td_string below = inputs->options.kept_names[i];
        if (!td_kept_name_pass(&below, place->key)) continue;
        if (!inputs->kept_lists) {
            TD_NEW(td_kept_list, lists, inputs->options.kept_count, inputs->arena, inputs->err);
            inputs->kept_lists = lists;
        }
        td_kept_list *list = &inputs->kept_lists[i];
        if (list->text.bytes && list->below.size < below.size) continue;
        if (td_json_peek(&json) != '[')
            return td_json_fail_type(&json, place, "a list, with a value to keep for each record");
        td_json own = json;
        list->below = below;
        TD_TRY(td_json_skip(&own, &list->text));
    }
    return TD_OK;
}

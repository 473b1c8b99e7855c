#include "core/json/cursor.h"

#include "core/base/names.h"

enum { DEEPEST = 64 };

const td_place td_place_inputs = {.key = {"inputs", 6}}, td_place_args = {.key = {"args", 4}};

td_json td_json_open(td_string text, td_arena *arena, td_error *err) {
    text = text.bytes ? td_skip_byte_order_mark(text) : td_str("");
    return (td_json){text.bytes, text.bytes, text.bytes + text.size, arena, err};
}

td_status td_json_fail_type(td_json *json, const td_place *place, const char *wanted) {
    td_string found;
    TD_TRY(td_json_skip(json, &found));
    return td_fail(json->err, place ? TD_ERR_ARG : TD_ERR_MALFORMED, place, TD_PLAIN " must be " TD_PLAIN ", not %s",
                   td_place_text(place).text, wanted, td_excerpt(found).text);
}

td_status td_json_bool(td_json *json, const td_place *place, bool *value) {
    *value = td_json_peek(json) == 't';
    if (!*value && td_json_peek(json) != 'f') return td_json_fail_type(json, place, "true or false");
    return td_json_skip(json, NULL);
}

td_status td_json_advance(td_json *json, char close, bool first, bool *more) {
    if (first) json->at++;
    char next = td_json_peek(json);
    *more = next != close;
    if (*more && first) return TD_OK;
    if (*more && next != ',') return td_json_fail(json, close == ']' ? "',' or ']'" : "',' or '}'");
    json->at++;
    return TD_OK;
}

td_status td_json_member_key(td_json *json, td_string *key) {
    if (td_json_peek(json) != '"') return td_json_fail(json, "a key in double quotes");
    td_json_token token;
    TD_TRY(key ? td_json_string(json, NULL, key) : td_json_scalar(json, &token));
    if (td_json_peek(json) != ':') return td_json_fail(json, "':'");
    json->at++;
    return TD_OK;
}

static td_status skip_value(td_json *json, int depth) {
    char open = td_json_peek(json);
    td_json_token token;
    if (open != '[' && open != '{') return td_json_scalar(json, &token);
    if (depth == DEEPEST)
        return td_json_fail(json, "less nesting, as JSON may have 64 levels and a tensor's rank is at most 8");
    for (bool first = true, more;; first = false) {
        const char *start = json->at;
        TD_TRY(td_json_advance(json, open == '[' ? ']' : '}', first, &more));
        if (!more) return TD_OK;
        if (open == '{') TD_TRY(td_json_member_key(json, NULL));
        TD_TRY(skip_value(json, depth + 1));
        TD_TRY(td_json_progress(json, start));
    }
}

td_status td_json_skip(td_json *json, td_string *span) {
    td_json_peek(json);
    const char *start = json->at;
    TD_TRY(skip_value(json, 0));
    if (span) *span = td_span(start, json->at);
    return TD_OK;
}

td_status td_json_finish(td_json *json) {
    td_json_peek(json);
    return json->at == json->end ? TD_OK : td_json_fail(json, "nothing after the first value");
}

td_status td_json_object(td_json *json, const td_place *place, td_json_visit *visit, void *context) {
    if (td_json_peek(json) != '{') return td_json_fail_type(json, place, "an object");
    for (td_place member = {.parent = place};; member.index++) {
        const char *start = json->at;
        bool more;
        TD_TRY(td_json_advance(json, '}', member.index == 0, &more));
        if (!more) return TD_OK;
        TD_TRY(td_json_member_key(json, &member.key));
        TD_TRY(visit(json, &member, context));
        TD_TRY(td_json_progress(json, start));
    }
}

td_status td_json_array(td_json *json, const td_place *place, td_json_visit *visit, void *context) {
    if (td_json_peek(json) != '[') return td_json_fail_type(json, place, "an array");
    for (td_place item = {.parent = place};; item.index++) {
        const char *start = json->at;
        bool more;
        TD_TRY(td_json_advance(json, ']', item.index == 0, &more));
        if (!more) return TD_OK;
        TD_TRY(visit(json, &item, context));
        TD_TRY(td_json_progress(json, start));
    }
}

typedef struct {
    const char *key;
    td_string *span;
} wanted_member;

static td_status visit_wanted(td_json *json, const td_place *place, void *context) {
    const wanted_member *wanted = context;
    return td_json_skip(json, td_string_is(place->key, wanted->key) ? wanted->span : NULL);
}

td_status td_json_look_ahead(td_json json, const char *key, td_string *span) {
    *span = (td_string){0};
    return td_json_object(&json, NULL, visit_wanted, &(wanted_member){key, span});
}

td_status td_json_key(const td_place *place, const char *const *keys, unsigned *seen, int *key, td_error *err) {
    *key = td_name_index(place->key, keys);
    if (*key < 0) {
        td_hint hint = td_hint_among(place->key, keys);
        return td_fail(err, TD_ERR_ARG, place, "unknown key %s in %s%s", td_quote(place->key).text,
                       td_place_text(place->parent).text, td_hint_text(&hint).text);
    }
    if (td_json_has_key(*seen, *key))
        return td_fail(err, TD_ERR_ARG, place, "%s is given twice", td_place_text(place).text);
    *seen |= 1U << *key;
    return TD_OK;
}

td_status td_json_check(td_string text, td_arena *arena, td_error *err) {
    td_json json = td_json_open(text, arena, err);
    TD_TRY(td_json_skip(&json, NULL));
    return td_json_finish(&json);
}

td_status td_json_explain(td_string text, td_status status, td_arena *arena, td_error *err) {
    if (!td_is_refusal(status) || !text.bytes) return status;
    TD_TRY(td_json_check(text, arena, err));
    return status;
}

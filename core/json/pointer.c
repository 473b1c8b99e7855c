#include "core/json/pointer.h"

enum { MOST_STEPS = 64, MOST_BYTES = 16 << 10 };

/* Digits with no leading zero. */
static int64_t index_of(td_string key) {
    uint64_t index;
    if (!td_parse_digits(key, &index) || index > INT64_MAX || (key.size > 1 && *key.bytes == '0')) return -1;
    return (int64_t)index;
}

/* Returns the end of what it has written, or NULL at a wrong escape. */
static char *unescape(td_string key, char *out) {
    for (size_t i = 0; i < key.size; i++) {
        char byte = key.bytes[i];
        if (byte == '~') {
            if (++i == key.size || (key.bytes[i] != '0' && key.bytes[i] != '1')) return NULL;
            if (key.bytes[i] == '1') byte = '/';
        }
        *out++ = byte;
    }
    return out;
}

td_status td_pointer_read(td_string text, const td_place *place, td_pointer *pointer, td_arena *arena, td_error *err) {
    if (text.size > MOST_BYTES)
        return td_fail(err, TD_ERR_ARG, place, "pointer has %zu bytes, and the most is %d", text.size, MOST_BYTES);
    td_string rest = text;
    if (td_split(&rest, '/').size > 0)
        return td_fail(err, TD_ERR_ARG, place, "pointer %s must have a slash before each key, as in /items/0/price",
                       td_quote(text).text);
    TD_NEW(td_pointer_step, steps, MOST_STEPS, arena, err);
    TD_NEW(char, keys, text.size, arena, err);
    *pointer = (td_pointer){.steps = steps};
    while (rest.bytes) {
        if (pointer->count == MOST_STEPS)
            return td_fail(err, TD_ERR_ARG, place, "pointer has more than %d keys", MOST_STEPS);
        char *end = unescape(td_split(&rest, '/'), keys);
        if (!end)
            return td_fail(err, TD_ERR_ARG, place, "pointer %s has a stray ~; in a key, write ~0 for ~ and ~1 for /",
                           td_quote(text).text);
        td_string key = td_span(keys, end);
        steps[pointer->count++] = (td_pointer_step){key, index_of(key)};
        keys = end;
    }
    return TD_OK;
}

static td_status follow(td_pointer rest, td_json *json, td_pointer_target *target) {
    char open = td_json_peek(json);
    if (rest.count == 0 || (open != '{' && open != '[')) {
        if (rest.count == 0 || open != 'n') target->outcome = rest.count ? TD_POINTS_INTO_SCALAR : TD_POINTS_AT_VALUE;
        return td_json_skip(json, &target->text);
    }
    bool seen = false;
    for (int64_t index = 0;; index++) {
        const char *start = json->at;
        bool more;
        TD_TRY(td_json_advance(json, open == '[' ? ']' : '}', index == 0, &more));
        if (!more) return TD_OK;
        td_string key = {0};
        if (open == '{') TD_TRY(td_json_member_key(json, &key));
        bool is_next = open == '{' ? td_string_equal(key, rest.steps->key) : index == rest.steps->index;
        if (is_next && seen) target->outcome = TD_POINTS_TWO_WAYS;
        TD_TRY(is_next && !seen ? follow((td_pointer){rest.steps + 1, rest.count - 1}, json, target)
                                : td_json_skip(json, NULL));
        seen |= is_next;
        TD_TRY(td_json_progress(json, start));
    }
}

td_status td_pointer_follow(const td_pointer *pointer, td_json *json, td_pointer_target *target) {
    *target = (td_pointer_target){TD_POINTS_AT_NOTHING};
    TD_TRY(follow(*pointer, json, target));
    return td_json_finish(json);
}

#include "core/io/json/literal.h"
#include "core/json/plain.h"
#include "core/memory/buffer.h"
#include "core/numbers/read.h"

#include <inttypes.h>

typedef struct {
    td_json *json;
    const td_place *place;
    td_literal *literal;
    int leaf_depth; /* of the lists that hold scalars, once one is seen */
    int64_t path[TD_MAX_NESTING + 1];
    td_buffer offsets;
    const char *poll_at; /* the end of the stretch of text that is being scanned */
} scanner;

static const char *end_of_stretch(const td_json *json) {
    enum { STRETCH = 256 << 10 };
    return json->end - json->at > STRETCH ? json->at + STRETCH : json->end;
}

static inline td_status poll_if_due(scanner *s) {
    if (s->json->at < s->poll_at) return TD_OK;
    s->poll_at = end_of_stretch(s->json);
    return td_work_poll(&s->json->arena->work, s->json->err);
}

const td_place *td_literal_place(const td_place *place, const int64_t *path, int depth, td_place_chain chain) {
    for (int level = 0; level < depth; level++) {
        chain[level] = (td_place){.parent = place, .index = path[level]};
        place = &chain[level];
    }
    return place;
}

static td_status fail_at(const scanner *s, int depth, td_status code, const char *problem) {
    td_place_chain chain;
    const td_place *place = td_literal_place(s->place, s->path, depth, chain);
    return td_fail(s->json->err, code, place, "%s %s", td_place_text(place).text, problem);
}

static td_status fail_item(scanner *s, int depth, int64_t index, char found) {
    s->path[depth] = index;
    if (found == '{') return fail_at(s, depth + 1, TD_ERR_ARG, "is an object, where a number, string or list is due");
    return fail_at(s, depth + 1, TD_ERR_SHAPE,
                   found == '[' ? "is a list, but others on its level are single values"
                                : "is a single value, but others on its level are lists");
}

/* Passes over numbers, commas and spaces, and counts the commas. */
static void skip_numbers(scanner *s, int64_t *commas) {
    td_skimmed seen;
    s->json->at = td_skim_numbers(s->json->at, s->poll_at, &seen);
    *commas += (int64_t)seen.commas;
    if (seen.has_digit) s->literal->bare.has |= TD_HAS_INTEGER;
    if (seen.has_fraction) s->literal->bare.has |= TD_HAS_FLOAT;
}

static td_status scan_scalar(scanner *s) {
    static const unsigned kinds[] = {
        [TD_JSON_INTEGER] = TD_HAS_INTEGER, [TD_JSON_FRACTION] = TD_HAS_FLOAT, [TD_JSON_NONFINITE] = TD_HAS_FLOAT,
        [TD_JSON_STRING] = TD_HAS_STRING,   [TD_JSON_BOOL] = TD_HAS_BOOL,      [TD_JSON_NULL] = TD_HAS_NULL};
    td_json_token token;
    TD_TRY(td_json_scalar(s->json, &token));
    s->literal->bare.has |= kinds[token.kind];
    return TD_OK;
}

/* Passes over strings and the commas after them, and stops before anything else. */
static const char *skip_strings(const char *at, const char *end, int64_t *commas) {
    while (at < end && *at == '"') {
        const char *close = td_skip_plain_text(at + 1, end);
        if (close < end && *close != '"') close = td_json_closing_quote(close, end);
        if (end - close < 3 || *close != '"' || close[1] != ',') break;
        ++*commas;
        at = close + 2 + (close[2] == ' ');
    }
    return at;
}

static td_status scan_leaves(scanner *s, int depth, int64_t *length) {
    td_json *json = s->json;
    if (*json->at == ',') return td_json_fail(json, "a value");
    for (*length = 1;;) {
        TD_TRY(poll_if_due(s));
        skip_numbers(s, length);
        if (json->at == s->poll_at && json->at < json->end) continue;
        char next = td_json_peek(json);
        if (next == ']') return TD_OK;
        if (next == '[' || next == '{') return fail_item(s, depth, *length - 1, next);
        if (next == '"') {
            s->literal->bare.has |= TD_HAS_STRING;
            const char *start = json->at;
            json->at = skip_strings(start, s->poll_at, length);
            if (json->at > start) continue;
        }
        TD_TRY(scan_scalar(s));
    }
}

static td_status add_offset(scanner *s, int64_t offset) {
    return td_buffer_append(&s->offsets, &offset, sizeof offset, s->json->arena, s->json->err);
}

/* Every list on a level has the length of the first. Only on the second level may one differ: from then on the literal
 * is ragged, and `offsets` has an entry for each list so far. */
static td_status note_length(scanner *s, int depth, int64_t length) {
    int64_t *extent = &s->literal->extents[depth];
    if (*extent < 0) *extent = length;
    if (length == *extent && (depth != 1 || !s->offsets.size)) return TD_OK;
    if (depth != 1)
        return fail_at(s, depth, TD_ERR_SHAPE,
                       td_phrase_of("has %" PRId64 " items but the lists before it have %" PRId64
                                    "; only the second level may vary",
                                    length, *extent)
                           .text);
    if (!s->offsets.size)
        for (int64_t row = 0; row <= s->path[0]; row++) TD_TRY(add_offset(s, row * *extent));
    return add_offset(s, ((const int64_t *)s->offsets.bytes)[s->path[0]] + length);
}

static td_status scan_list(scanner *s, int depth);

static td_status scan_lists(scanner *s, int depth, int64_t *length) {
    for (*length = 0;; s->json->at++) {
        char next = td_json_peek(s->json);
        if (next != '[' || depth == s->leaf_depth) return fail_item(s, depth, *length, next);
        s->path[depth] = (*length)++;
        TD_TRY(scan_list(s, depth + 1));
        next = td_json_peek(s->json);
        if (next == ']') return TD_OK;
        if (next != ',') return td_json_fail(s->json, "',' or ']'");
    }
}

static td_status scan_list(scanner *s, int depth) {
    td_literal *literal = s->literal;
    if (depth == TD_MAX_NESTING) return fail_at(s, 0, TD_ERR_SHAPE, "is nested too deeply: the highest rank is 8");
    if (depth == literal->depth) literal->extents[literal->depth++] = -1;
    s->json->at++;
    char first = td_json_peek(s->json);
    int64_t length = 0;
    if (first == '[') {
        TD_TRY(scan_lists(s, depth, &length));
    } else if (first == ']') {
        TD_TRY(poll_if_due(s));
    } else {
        if (!first) return td_json_fail(s->json, "a value");
        if (depth + 1 < literal->depth) return fail_item(s, depth, 0, first);
        s->leaf_depth = depth;
        TD_TRY(scan_leaves(s, depth, &length));
        literal->count += (size_t)length;
    }
    s->json->at++;
    return note_length(s, depth, length);
}

td_status td_literal_scan(td_json *json, const td_place *place, td_literal *literal) {
    char first = td_json_peek(json);
    *literal = (td_literal){.text = *json, .count = first == '[' ? 0 : 1};
    scanner s = {.json = json, .place = place, .literal = literal, .leaf_depth = -1, .poll_at = end_of_stretch(json)};
    if (first == '{') return td_json_fail_type(json, place, "a value or a list");
    TD_TRY(first == '[' ? scan_list(&s, 0) : scan_scalar(&s));
    literal->offsets = (const int64_t *)s.offsets.bytes;
    return TD_OK;
}

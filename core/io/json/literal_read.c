#include "core/io/json/element.h"
#include "core/io/json/literal.h"
#include "core/io/json/quick_element.h"

typedef struct {
    const td_literal *literal;
    const td_place *place;
    td_json json;
    td_dtype dtype;
    unsigned flags;
    char *data;
    td_element_rule *rule; /* may be NULL */
} reader;

static const td_place *place_of(const reader *r, size_t index, td_place_chain chain) {
    const td_literal *literal = r->literal;
    int64_t path[TD_MAX_NESTING] = {0}, rest = (int64_t)index;
    for (int level = literal->depth - 1; level >= (literal->offsets ? 2 : 0); level--) {
        path[level] = rest % literal->extents[level];
        rest /= literal->extents[level];
    }
    if (literal->offsets) {
        while (literal->offsets[path[0] + 1] <= rest) path[0]++;
        path[1] = rest - literal->offsets[path[0]];
    }
    return td_literal_place(r->place, path, literal->depth, chain);
}

/* Any scalar, by the full rules. The quick readers below take the usual forms, and give NULL to leave it to this. */
static td_status read_carefully(reader *r, size_t index) {
    td_json_token token;
    td_string text;
    TD_TRY(td_json_element_text(&r->json, &token, &text));
    td_phrase problem;
    void *element = r->data + index * td_dtype_size(r->dtype);
    td_status status = r->rule ? r->rule->convert(r->rule, token.kind, text, index, element, &problem)
                               : td_element_convert(token.kind, text, r->dtype, r->flags, element, &problem);
    if (!td_is_refusal(status)) return status;
    td_place_chain chain;
    const td_place *place = place_of(r, index, chain);
    return td_fail(r->json.err, status, place, "%s: %s %s", td_place_text(place).text, td_excerpt(token.raw).text,
                   problem.text);
}

/* The outer loop starts at each innermost list or tile, and the inner one at each element. In both, i elements are
 * done. */
TD_INLINE td_status read_lists(reader *r, td_dtype dtype) {
    const char *at = r->json.at, *end = r->json.end;
    char *data = r->data;
    size_t count = r->literal->count, tile_end = td_tile_from(0, count).end;
    bool within_list = false;
    for (size_t i = 0; i < count;) {
        /* The scan has checked all that lies between the innermost lists. */
        if (!within_list)
            while (*at == '[' || *at == ']' || *at == ',' || td_json_is_space(*at)) at++;
        do {
            while (td_json_is_space(*at)) at++;
            const char *next = td_quick_element(at, end, dtype, data, i);
            if (__builtin_expect(!next || (*next != ',' && *next != ']'), 0)) {
                r->json.at = at;
                TD_TRY(read_carefully(r, i));
                char after = td_json_peek(&r->json);
                if (after != ',' && after != ']') return td_json_fail(&r->json, "',' or ']'");
                next = r->json.at;
            }
            at = next + 1;
        } while (++i < tile_end && at[-1] == ',');
        within_list = at[-1] == ',';
        if (i < tile_end || i == count) continue;
        TD_TRY(td_work_poll(&r->json.arena->work, r->json.err));
        tile_end = td_tile_from(i, count).end;
    }
    return TD_OK;
}

static td_status read_all(reader *r, td_arena *arena, td_error *err) {
    r->json = r->literal->text;
    r->json.arena = arena;
    r->json.err = err;
    if (r->literal->depth == 0) return read_carefully(r, 0);
    switch (r->dtype) { /* a loop of its own for each common dtype */
    case TD_INT32: return read_lists(r, TD_INT32);
    case TD_INT64: return read_lists(r, TD_INT64);
    case TD_FLOAT32: return read_lists(r, TD_FLOAT32);
    case TD_FLOAT64: return read_lists(r, TD_FLOAT64);
    case TD_STRING: return read_lists(r, TD_STRING);
    default: return read_lists(r, r->dtype);
    }
}

td_status td_literal_read(const td_literal *literal, const td_place *place, td_dtype dtype, unsigned flags, void *data,
                          td_arena *arena, td_error *err) {
    return read_all(&(reader){literal, place, .dtype = dtype, .flags = flags, .data = data}, arena, err);
}

td_status td_literal_read_by_rule(const td_literal *literal, const td_place *place, td_element_rule *rule, void *data,
                                  td_arena *arena, td_error *err) {
    return read_all(&(reader){literal, place, .dtype = rule->dtype, .data = data, .rule = rule}, arena, err);
}

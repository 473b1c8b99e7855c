#include "core/io/json/literal.h"
#include "core/io/json/quick_element.h"
#include "core/json/element.h"
#include "core/numbers/read.h"

typedef struct {
    const td_literal *literal;
    const td_place *place;
    td_json json;
    td_list_cursor cursor;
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

/* For a failure that has no place of its own, such as half of a surrogate pair. */
static td_status fail_in_row(const reader *r, size_t index) {
    td_place_chain chain;
    return td_error_in_row(r->json.err, td_place_row(place_of(r, index, chain)));
}

/* Any scalar, by the full rules. The quick readers take the usual forms, and give NULL to leave it to this. */
static td_status read_carefully(reader *r, size_t index) {
    td_json_token token;
    td_string text;
    if (td_json_element_text(&r->json, &token, &text) != TD_OK) return fail_in_row(r, index);
    td_phrase problem;
    void *element = r->data + index * td_dtype_size(r->dtype);
    td_status status = r->rule ? r->rule->convert(r->rule, token.kind, text, index, element, &problem)
                               : td_element_convert(token.kind, text, r->dtype, r->flags, element, &problem);
    if (!td_is_refusal(status)) return status;
    td_place_chain chain;
    const td_place *place = place_of(r, index, chain);
    return td_fail(r->json.err, status, place, TD_PLAIN ": %s " TD_PLAIN, td_place_text(place).text,
                   td_excerpt(token.raw).text, problem.text);
}

/* The outer loop starts at each innermost list, and the inner one at each element. */
TD_INLINE td_status read_singly_as(reader *r, td_dtype dtype, bool is_quick, size_t i, size_t stop) {
    const char *at = r->cursor.at, *end = r->cursor.end;
    char *data = r->data;
    for (bool within_list = r->cursor.within_list; i < stop; within_list = false) {
        /* The scan has checked all that lies between the innermost lists. */
        if (!within_list)
            while (*at == '[' || *at == ']' || *at == ',' || td_json_is_space(*at)) at++;
        do {
            while (td_json_is_space(*at)) at++;
            const char *next = is_quick ? td_quick_element(at, end, dtype, data, i) : NULL;
            if (__builtin_expect(!next || (*next != ',' && *next != ']'), 0)) {
                r->json.at = at;
                TD_TRY(read_carefully(r, i));
                char after = td_json_peek(&r->json);
                if (after != ',' && after != ']') return td_json_fail(&r->json, "',' or ']'");
                next = r->json.at;
            }
            at = next + 1;
        } while (++i < stop && at[-1] == ',');
    }
    r->cursor = (td_list_cursor){at, end, at[-1] == ','};
    return TD_OK;
}

static td_status read_singly(reader *r, size_t first, size_t stop) {
    switch (r->dtype) { /* a loop of its own for each common dtype */
    case TD_INT64: return read_singly_as(r, TD_INT64, true, first, stop);
    case TD_FLOAT32: return read_singly_as(r, TD_FLOAT32, true, first, stop);
    case TD_FLOAT64: return read_singly_as(r, TD_FLOAT64, true, first, stop);
    case TD_STRING: return read_singly_as(r, TD_STRING, true, first, stop);
    default: return read_singly_as(r, r->dtype, true, first, stop);
    }
}

/* A batch stops at an unusual element, which is then read alone. While batches keep stopping early, ever more are. */
static td_status read_tile(reader *r, td_tile tile) {
    enum { FEWEST_IN_BATCH = 8 };
    if (r->rule && r->rule->converts_all) return read_singly_as(r, r->dtype, false, tile.first, tile.end);
    if (!td_dtype_in(r->dtype, TD_READ_IN_BATCHES) || tile.end - tile.first < FEWEST_IN_BATCH)
        return read_singly(r, tile.first, tile.end);
    for (size_t i = tile.first, alone = 1; i < tile.end;) {
        size_t count = td_read_numbers(&r->cursor, r->dtype, r->data + i * td_dtype_size(r->dtype), tile.end - i);
        i += count;
        alone = count < FEWEST_IN_BATCH ? 2 * alone : 1;
        size_t stop = alone < tile.end - i ? i + alone : tile.end;
        TD_TRY(read_singly(r, i, stop));
        i = stop;
    }
    return TD_OK;
}

static td_status read_all(reader *r, td_arena *arena, td_error *err) {
    r->json = r->literal->text;
    r->json.arena = arena;
    r->json.err = err;
    if (r->literal->depth == 0) return read_carefully(r, 0);
    r->cursor = (td_list_cursor){r->json.at, r->json.end};
    for (size_t first = 0, count = r->literal->count; first < count; first += TD_TILE) {
        if (first) TD_TRY(td_work_poll(&arena->work, err));
        TD_TRY(read_tile(r, td_tile_from(first, count)));
    }
    return TD_OK;
}

td_status td_literal_read(const td_literal *literal, const td_place *place, td_dtype dtype, unsigned flags, void *data,
                          td_arena *arena, td_error *err) {
    return read_all(&(reader){literal, place, .dtype = dtype, .flags = flags, .data = data}, arena, err);
}

td_status td_literal_read_by_rule(const td_literal *literal, const td_place *place, td_element_rule *rule, void *data,
                                  td_arena *arena, td_error *err) {
    return read_all(&(reader){literal, place, .dtype = rule->dtype, .data = data, .rule = rule}, arena, err);
}

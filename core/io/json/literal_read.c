#include "core/io/json/element.h"
#include "core/io/json/literal.h"
#include "core/io/json/quick_number.h"

typedef struct {
    const td_literal *literal;
    const td_place *place;
    td_json json;
    td_dtype dtype;
    unsigned flags;
    char *data;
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
    if (r->dtype == TD_STRING && td_json_peek(&r->json) == '"')
        return td_json_string(&r->json, r->place, (td_string *)r->data + index);
    td_json_token token;
    TD_TRY(td_json_scalar(&r->json, &token));
    td_string text = token.raw;
    if (token.kind == TD_JSON_STRING) {
        r->json.at = token.raw.bytes;
        TD_TRY(td_json_string(&r->json, r->place, &text));
    }
    td_phrase problem;
    td_status status =
        td_element_convert(token.kind, text, r->dtype, r->flags, r->data + index * td_dtype_size(r->dtype), &problem);
    if (status == TD_OK) return TD_OK;
    td_place_chain chain;
    const td_place *place = place_of(r, index, chain);
    return td_fail(r->json.err, status, place, "%s: %s %s", td_place_text(place).text, td_excerpt(token.raw).text,
                   problem.text);
}

TD_INLINE const char *quick_element(const char *at, const char *end, td_dtype dtype, char *data, size_t i) {
    int64_t integer = 0;
#define QUICK_INTEGER(type, lowest, highest)                                                                           \
    at = td_quick_integer(at, end, lowest, highest, &integer);                                                         \
    ((type *)data)[i] = (type)integer;                                                                                 \
    return at
    switch (dtype) {
    case TD_INT8: QUICK_INTEGER(int8_t, INT8_MIN, INT8_MAX);
    case TD_INT16: QUICK_INTEGER(int16_t, INT16_MIN, INT16_MAX);
    case TD_INT32: QUICK_INTEGER(int32_t, INT32_MIN, INT32_MAX);
    case TD_INT64: QUICK_INTEGER(int64_t, INT64_MIN, INT64_MAX);
    case TD_UINT8: QUICK_INTEGER(uint8_t, 0, UINT8_MAX);
    case TD_UINT16: QUICK_INTEGER(uint16_t, 0, UINT16_MAX);
    case TD_UINT32: QUICK_INTEGER(uint32_t, 0, UINT32_MAX);
    case TD_UINT64: QUICK_INTEGER(uint64_t, 0, INT64_MAX);
    case TD_FLOAT32: return td_quick_float32(at, end, (float *)data + i);
    case TD_FLOAT64: return td_quick_float64(at, end, (double *)data + i);
    case TD_STRING: {
        if (*at != '"') return NULL;
        const char *close = td_skip_plain_text(at + 1, end);
        ((td_string *)data)[i] = td_span(at + 1, close);
        return *close == '"' ? close + 1 : NULL;
    }
    default: return NULL;
    }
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
            const char *next = quick_element(at, end, dtype, data, i);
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

td_status td_json_read_element(td_json *json, const td_place *place, td_dtype dtype, unsigned flags, void *element) {
    static const td_literal scalar = {.count = 1};
    reader r = {&scalar, place, *json, dtype, flags, element};
    TD_TRY(read_carefully(&r, 0));
    json->at = r.json.at;
    return TD_OK;
}

td_status td_literal_read(const td_literal *literal, const td_place *place, td_dtype dtype, unsigned flags, void *data,
                          td_arena *arena, td_error *err) {
    reader r = {literal, place, literal->text, dtype, flags, data};
    r.json.arena = arena;
    r.json.err = err;
    if (literal->depth == 0) return read_carefully(&r, 0);
    switch (dtype) { /* a loop of its own for each common dtype */
    case TD_INT32: return read_lists(&r, TD_INT32);
    case TD_INT64: return read_lists(&r, TD_INT64);
    case TD_FLOAT32: return read_lists(&r, TD_FLOAT32);
    case TD_FLOAT64: return read_lists(&r, TD_FLOAT64);
    case TD_STRING: return read_lists(&r, TD_STRING);
    default: return read_lists(&r, dtype);
    }
}

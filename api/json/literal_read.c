#include "api/json/element.h"
#include "api/json/literal.h"
#include "api/json/plain.h"
#include "core/number.h"

#include <math.h>

#define INLINE static inline __attribute__((always_inline))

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
    return td_literal_place(literal, r->place, path, literal->depth, chain);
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

/* Up to seven digits, with no branch on how many there are. */
INLINE const char *take_short_number(const char *at, uint64_t *value) {
    const uint64_t ones = 0x0101010101010101ULL;
    uint64_t word;
    memcpy(&word, at, 8);
    word ^= ones * '0';
    int count = __builtin_ctzll((((word + ones * 0x76) | word) & ones * 0x80) | 1ULL << 63) / 8;
    word = word << 8 << (56 - 8 * count);
    word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FFULL;
    word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFFULL;
    *value = (word * 10000 + (word >> 32)) & UINT32_MAX;
    return at + count;
}

/* A list's closing bracket lies ahead, so loops over digits need no other bound. */
INLINE const char *quick_integer(const char *at, const char *end, int64_t lowest, int64_t highest, int64_t *value) {
    bool negative = *at == '-';
    const char *first = at += negative;
    uint64_t magnitude = 0;
    if (end - at >= 8) at = take_short_number(at, &magnitude);
    for (; td_is_digit(*at); at++) magnitude = magnitude * 10 + (uint64_t)(*at - '0');
    if (at == first || at - first > 19 || magnitude > INT64_MAX || ((*first == '0') & (at - first > 1))) return NULL;
    *value = negative ? -(int64_t)magnitude : (int64_t)magnitude;
    return *value >= lowest && *value <= highest ? at : NULL;
}

/* The number parser is more lenient than JSON at the start and around the point. */
INLINE bool starts_like_json_number(const char *at) {
    const char *first = at += *at == '-';
    while (td_is_digit(*at)) at++;
    /* With &, since whether a number starts with 0 is as good as random. */
    return (at > first) & ((*first != '0') | (at == first + 1)) & (*at != '.' || td_is_digit(at[1]));
}

INLINE const char *quick_element(const char *at, const char *end, td_dtype dtype, char *data, size_t i) {
    int64_t integer = 0;
#define QUICK_INTEGER(type, lowest, highest)                                                                           \
    at = quick_integer(at, end, lowest, highest, &integer);                                                            \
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
    case TD_FLOAT32:
        if (!starts_like_json_number(at)) return NULL;
        at = td_parse_float32(at, end, (float *)data + i);
        return isinf(((float *)data)[i]) ? NULL : at;
    case TD_FLOAT64:
        if (!starts_like_json_number(at)) return NULL;
        at = td_parse_float64(at, end, (double *)data + i);
        return fabs(((double *)data)[i]) < 0x1p53 ? at : NULL;
    case TD_STRING: {
        if (*at != '"') return NULL;
        const char *close = td_skip_plain_text(at + 1, end);
        ((td_string *)data)[i] = td_span(at + 1, close);
        return *close == '"' ? close + 1 : NULL;
    }
    default: return NULL;
    }
}

INLINE td_status read_lists(reader *r, td_dtype dtype) {
    const char *at = r->json.at, *end = r->json.end;
    char *data = r->data;
    for (size_t i = 0, count = r->literal->count; i < count;) {
        /* The scan has checked all that lies between the innermost lists. */
        while (*at == '[' || *at == ']' || *at == ',' || td_json_is_space(*at)) at++;
        do {
            at += *at == ' ';
            const char *next = quick_element(at, end, dtype, data, i);
            if (__builtin_expect(!next || (*next != ',' && *next != ']'), 0)) {
                while (td_json_is_space(*at)) at++;
                r->json.at = at;
                TD_TRY(read_carefully(r, i));
                char after = td_json_peek(&r->json);
                if (after != ',' && after != ']') return td_json_fail(&r->json, "',' or ']'");
                next = r->json.at;
            }
            at = next + 1;
        } while (++i < count && at[-1] == ',');
    }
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

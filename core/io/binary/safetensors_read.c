#include "core/io/binary/safetensors.h"

#include "core/base/names.h"
#include "core/io/flat.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    int64_t begin, end;
    td_string name;
} range;

typedef struct {
    td_string data;
    const td_place *parent;
    td_buffer *tensors, ranges;
    td_json_visit *metadata;
    void *context;
} header;

enum { DTYPE, SHAPE, DATA_OFFSETS, ALL_KEYS = 7 };

typedef struct {
    unsigned seen;
    td_dtype dtype;
    td_json_shape shape, offsets;
} entry;

static td_status read_dtype(td_json *json, const td_place *place, td_dtype *dtype) {
    td_string name;
    TD_TRY(td_json_string(json, place, &name));
    td_hint hint = {.typed = name};
    for (*dtype = 0; *dtype < TD_STRING; (*dtype)++)
        if (td_string_is(name, td_dtypes[*dtype].safetensors_name)) return TD_OK;
    for (td_dtype known = 0; known < TD_STRING; known++)
        td_hint_offer(&hint, td_str(td_dtypes[known].safetensors_name));
    return td_fail(json->err, TD_ERR_DTYPE, place, "%s: %s is not supported; convert it to one of %s",
                   td_place_text(place).text, td_quote(name).text, hint.all.text);
}

static td_status visit_entry(td_json *json, const td_place *place, void *context) {
    static const char *const keys[] = {"dtype", "shape", "data_offsets", NULL};
    entry *found = context;
    if (td_name_index(place->key, keys) < 0) return td_json_skip(json, NULL); /* as the reference library does */
    int key;
    TD_TRY(td_json_key(place, keys, &found->seen, &key, json->err));
    if (key == DTYPE) return read_dtype(json, place, &found->dtype);
    return td_json_read_shape(json, place, 0, key == SHAPE ? &found->shape : &found->offsets);
}

static td_status visit_header(td_json *json, const td_place *member, void *context) {
    header *h = context;
    if (td_string_is(member->key, "__metadata__"))
        return h->metadata && td_json_peek(json) != 'n' ? td_json_object(json, member, h->metadata, h->context)
                                                        : td_json_skip(json, NULL);
    td_value value = {.name = member->key, .place = {h->parent, member->key, 0}};
    entry found = {0};
    TD_TRY(td_json_object(json, &value.place, visit_entry, &found));
    td_phrase what = td_phrase_of("tensor %s", td_quote(value.name).text);
    if (found.seen != ALL_KEYS || found.offsets.rank != 2)
        return td_fail(json->err, TD_ERR_MALFORMED, &value.place,
                       "%s needs dtype, shape and two data_offsets in the safetensors header", what.text);
    range span = {found.offsets.extents[0], found.offsets.extents[1], value.name};
    if (span.begin > span.end || (uint64_t)span.end > h->data.size)
        return td_fail(json->err, TD_ERR_MALFORMED, &value.place,
                       "%s has data_offsets [%" PRId64 ",%" PRId64 "], but there are %zu bytes of data", what.text,
                       span.begin, span.end, h->data.size);
    TD_TRY(td_value_set_shape(&value, found.shape.extents, found.shape.rank, json->err));
    value.tensor.dtype = found.dtype;
    TD_TRY(td_adopt_bytes(&value.tensor, td_span(h->data.bytes + span.begin, h->data.bytes + span.end), what.text,
                          &value.place, json->arena, json->err));
    /* Overlaps are found only later, and each tensor may have been a pass over the same bytes. */
    TD_TRY(td_arena_charge_bytes(json->arena, (uint64_t)(span.end - span.begin), json->err));
    TD_TRY(td_buffer_append(&h->ranges, &span, sizeof span, json->arena, json->err));
    return td_buffer_append(h->tensors, &value, sizeof value, json->arena, json->err);
}

static int compare_ranges(const void *left, const void *right) {
    const range *a = left, *b = right;
    if (a->begin != b->begin) return a->begin < b->begin ? -1 : 1;
    return (a->end > b->end) - (a->end < b->end);
}

static td_status check_coverage(const header *h, td_error *err) {
    range *ranges = (range *)h->ranges.bytes;
    size_t count = h->ranges.size / sizeof *ranges;
    if (count) qsort(ranges, count, sizeof *ranges, compare_ranges);
    int64_t covered = 0;
    for (size_t i = 0; i < count; i++) {
        if (ranges[i].begin != covered)
            return td_fail(err, TD_ERR_MALFORMED, &(td_place){h->parent, ranges[i].name, 0},
                           "tensor %s has data_offsets from %" PRId64 ", %s the data before it, which ends at %" PRId64,
                           td_quote(ranges[i].name).text, ranges[i].begin,
                           ranges[i].begin < covered ? "and overlaps" : "and leaves a gap after", covered);
        covered = ranges[i].end;
    }
    if ((uint64_t)covered == h->data.size) return TD_OK;
    return td_fail(err, TD_ERR_MALFORMED, NULL, "the safetensors data has %zu bytes, but its tensors cover %" PRId64,
                   h->data.size, covered);
}

td_status td_safetensors_read(td_string file, const td_place *parent, td_buffer *tensors, td_json_visit *metadata,
                              void *context, td_arena *arena, td_error *err) {
    uint64_t size;
    if (file.size < sizeof size)
        return td_fail(err, TD_ERR_MALFORMED, NULL, "%zu bytes are too few for a safetensors header", file.size);
    memcpy(&size, file.bytes, sizeof size);
    if (size > file.size - sizeof size) {
        td_error_set(err, TD_ERR_MALFORMED, NULL,
                     "the safetensors header claims %" PRIu64 " bytes, but only %zu follow", size,
                     file.size - sizeof size);
        bool looks_like_json = *file.bytes == '{' && size > UINT32_MAX;
        return td_error_advise(err, looks_like_json ? TD_DECLARE_JSON : TD_NO_ADVICE);
    }
    td_string text = {file.bytes + sizeof size, size};
    header h = {td_span(text.bytes + size, file.bytes + file.size), parent, tensors, {0}, metadata, context};
    TD_TRY(td_arena_charge_bytes(arena, size, err));
    if (td_json_check(text, arena, err) != TD_OK) return td_error_prefix(err, "the safetensors header: ");
    td_json json = td_json_open(text, arena, err);
    TD_TRY(td_json_object(&json, NULL, visit_header, &h));
    return check_coverage(&h, err);
}

#include "core/rows/values/retype.h"

#include "core/numbers/single.h"
#include "core/op/convert.h"
#include "core/rows/values/times.h"
#include "core/tensor/text_builder.h"

#include <math.h>

typedef struct {
    const td_tensor *from;
    td_tensor to;
    const td_place *place;
    td_gaps *gaps;
} retyping;

enum { WORK_PER_TEXT = 40 };

static td_status mark_or_refuse(const retyping *r, size_t i, const char *problem) {
    td_phrase value = td_element_text(r->from, i);
    if (td_is_listed_text(r->gaps->input, td_str(value.text))) return td_gaps_mark(r->gaps, i);
    td_phrase said = td_phrase_of("%s %s %s", value.text, problem, td_dtype_name(r->to.dtype));
    return td_gaps_refuse(r->gaps, r->from, i, TD_ERR_VALUE, r->place, said.text);
}

static void cast_tile(const retyping *r, td_tile tile) {
    const td_tensor *from = r->from, *to = &r->to;
    const char *source = (const char *)from->data + tile.first * td_dtype_size(from->dtype);
    char *target = (char *)to->data + tile.first * td_dtype_size(to->dtype);
    td_cast_loop(from->dtype, to->dtype)(target, source, source, source, tile.end - tile.first, false);
}

/* With no early exit, so that it is vectorized. */
static bool has_infinity(const float *values, td_tile tile) {
    int found = 0;
    for (size_t i = tile.first; i < tile.end; i++) found |= fabsf(values[i]) == INFINITY;
    return found;
}

static td_status round_to_floats(const retyping *r, td_tile tile) {
    const td_tensor *from = r->from, *to = &r->to;
    cast_tile(r, tile);
    bool from_floats = td_dtype_in(from->dtype, TD_ANY_FLOAT);
    if (to->dtype == TD_FLOAT64 || (to->dtype == TD_FLOAT32 && !from_floats)) return TD_OK; /* nothing overflows */
    if (to->dtype == TD_FLOAT32 && !has_infinity(to->data, tile)) return TD_OK;
    for (size_t i = tile.first; i < tile.end; i++) {
        if (!isinf(td_float_at(to, i)) || (from_floats && isinf(td_float_at(from, i)))) continue;
        if (!td_is_gap(r->gaps, i)) TD_TRY(mark_or_refuse(r, i, "is out of range for"));
    }
    return TD_OK;
}

static td_status store_integer(const retyping *r, size_t i, bool negative, uint64_t magnitude) {
    td_dtype dtype = r->to.dtype;
    if (td_integer_store(dtype, negative, magnitude, (char *)r->to.data + i * td_dtype_size(dtype))) return TD_OK;
    return mark_or_refuse(r, i, "is out of range for");
}

static td_status float_to_integer(const retyping *r, size_t i) {
    double value = td_float_at(r->from, i), magnitude = fabs(value);
    if (isnan(value)) return td_gaps_mark(r->gaps, i);
    if (magnitude >= 0x1p64) return mark_or_refuse(r, i, "is out of range for");
    if ((double)(uint64_t)magnitude != magnitude) return mark_or_refuse(r, i, "is not a whole number, and so not");
    return store_integer(r, i, value < 0, (uint64_t)magnitude);
}

static td_status integer_to_integer(const retyping *r, size_t i) {
    int64_t value = td_integer_at(r->from, i);
    bool negative = value < 0 && r->from->dtype != TD_UINT64;
    return store_integer(r, i, negative, negative ? -(uint64_t)value : (uint64_t)value);
}

static td_status integer_to_digits(const retyping *r, size_t i, td_text_builder *text) {
    TD_TRY(td_text_reserve(text, TD_NUMBER_ROOM));
    int64_t value = td_integer_at(r->from, i);
    bool is_unsigned = r->from->dtype == TD_UINT64;
    td_text_advance_to(text,
                       is_unsigned ? td_format_uint64(text->at, (uint64_t)value) : td_format_int64(text->at, value));
    ((td_string *)r->to.data)[i] = td_text_finish(text);
    return TD_OK;
}

static bool holds_every_integer(td_dtype to, td_dtype from) {
    bool is_signed = to == TD_INT16 || to == TD_INT32 || to == TD_INT64;
    return is_signed && td_dtype_in(from, TD_INTEGERS) && td_dtype_size(from) < td_dtype_size(to);
}

static td_status retype_tile(const retyping *r, td_tile tile, td_text_builder *text) {
    if (td_dtype_in(r->to.dtype, TD_ANY_FLOAT)) return round_to_floats(r, tile);
    if (holds_every_integer(r->to.dtype, r->from->dtype)) {
        cast_tile(r, tile);
        return TD_OK;
    }
    for (size_t i = tile.first; i < tile.end; i++) {
        if (td_is_gap(r->gaps, i)) continue;
        if (r->to.dtype == TD_STRING)
            TD_TRY(integer_to_digits(r, i, text));
        else if (td_dtype_in(r->from->dtype, TD_ANY_FLOAT))
            TD_TRY(float_to_integer(r, i));
        else
            TD_TRY(integer_to_integer(r, i));
    }
    return TD_OK;
}

static td_status retype_numbers(td_tensor *tensor, const td_place *place, td_gaps *gaps) {
    retyping r = {tensor, *tensor, place, gaps};
    r.to.dtype = gaps->input->type.dtype;
    TD_TRY(td_tensor_alloc(&r.to, gaps->arena, gaps->err));
    td_text_builder text = td_text_builder_make(gaps->arena, gaps->err);
    TD_WORK_TILES(tile, gaps->count, &gaps->arena->work, gaps->err) {
        TD_TRY(retype_tile(&r, tile, &text));
    }
    *tensor = r.to;
    return TD_OK;
}

static td_scalar scalar_at(const void *context, const td_tensor *tensor, size_t i, char *room) {
    (void)context;
    if (tensor->dtype == TD_STRING) return (td_scalar){TD_JSON_STRING, ((const td_string *)tensor->data)[i]};
    if (tensor->dtype == TD_BOOL) return (td_scalar){TD_JSON_BOOL, td_str(td_integer_at(tensor, i) ? "true" : "false")};
    double value = td_float_at(tensor, i);
    if (isfinite(value)) return (td_scalar){TD_JSON_FRACTION, td_span(room, td_format_float64(room, value))};
    return (td_scalar){TD_JSON_NONFINITE, td_str(isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity")};
}

static td_status convert_scalar(const retyping *r, size_t i, td_scalar value) {
    td_gaps *gaps = r->gaps;
    if (value.kind == TD_JSON_STRING) TD_TRY(td_work_charge(&gaps->arena->work, value.text.size, gaps->err));
    void *element = (char *)r->to.data + i * td_dtype_size(r->to.dtype);
    bool missing;
    td_phrase problem;
    td_status code = td_cell_convert(gaps->input, value.kind, value.text, element, &missing, &problem);
    if (code == TD_OK) return missing ? td_gaps_mark(gaps, i) : TD_OK;
    td_phrase shown = value.kind == TD_JSON_STRING ? td_quote(value.text) : td_excerpt(value.text);
    return td_gaps_refuse(gaps, r->from, i, code, r->place, td_phrase_of("%s %s", shown.text, problem.text).text);
}

td_status td_retype_scalars(td_tensor *tensor, td_scalar_reader *read, const void *context, const td_place *place,
                            td_gaps *gaps) {
    retyping r = {tensor, *tensor, place, gaps};
    r.to.dtype = gaps->input->type.dtype;
    TD_TRY(td_work_charge(&gaps->arena->work, td_size_mul(gaps->count, WORK_PER_TEXT), gaps->err));
    TD_TRY(td_tensor_alloc(&r.to, gaps->arena, gaps->err));
    td_text_builder text = td_text_builder_make(gaps->arena, gaps->err);
    TD_WORK_TILES(tile, gaps->count, &gaps->arena->work, gaps->err) {
        for (size_t i = tile.first; i < tile.end; i++) {
            if (td_is_gap(gaps, i)) continue;
            char room[TD_SCALAR_ROOM];
            td_scalar value = read(context, tensor, i, room);
            if (r.to.dtype == TD_STRING) { /* the element will be a view of it */
                TD_TRY(td_text_append(&text, value.text));
                value.text = td_text_finish(&text);
            }
            TD_TRY(convert_scalar(&r, i, value));
        }
    }
    *tensor = r.to;
    return TD_OK;
}

static td_status change_dtype(td_tensor *tensor, const td_place *place, td_gaps *gaps) {
    const td_declaration *input = gaps->input;
    bool takes_numbers = td_dtype_in(input->type.dtype, TD_INTEGERS | TD_ANY_FLOAT);
    /* A bool's byte is its number, unless "missing" may list its word, or the number would stand for a time. */
    bool takes_bits = takes_numbers && !input->missing.text_count && !td_screens_numbers(input);
    if (tensor->dtype == TD_BOOL && takes_bits) tensor->dtype = TD_UINT8;
    if (tensor->dtype == input->type.dtype) return TD_OK;
    if (td_dtype_in(tensor->dtype, takes_numbers ? TD_INTEGERS | TD_ANY_FLOAT : TD_INTEGERS))
        return retype_numbers(tensor, place, gaps);
    return td_retype_scalars(tensor, scalar_at, NULL, place, gaps);
}

td_status td_retype(td_tensor *tensor, const td_place *place, td_gaps *gaps) {
    bool are_counts = tensor->dtype != TD_STRING && td_screens_numbers(gaps->input);
    TD_TRY(change_dtype(tensor, place, gaps));
    return are_counts ? td_convert_counts(tensor, place, gaps) : TD_OK;
}

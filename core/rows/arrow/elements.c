#include "core/rows/arrow/elements.h"

#include "core/io/json/cursor.h"
#include "core/numbers/single.h"
#include "core/rows/arrow/decimal.h"
#include "core/rows/arrow/strings.h"
#include "core/rows/retype.h"
#include "core/rows/times.h"
#include "core/tensor/move.h"
#include "core/tensor/text_builder.h"

#include <math.h>

enum { WORK_PER_TEXT = 40 };

/* In the array's own dtype. Decimals have none, and are only bytes. */
static td_status read_as_given(const td_slots *slots, td_tensor *given) {
    *given = (td_tensor){.dtype = slots->layout.dtype, .rank = 1, .shape = {(int64_t)slots->count}};
    if (slots->layout.times.kind != TD_NOT_TIMES && given->dtype != TD_INT64) {
        int64_t *counts;
        TD_TRY(td_slots_integers(slots, &counts));
        given->dtype = TD_INT64;
        given->data = counts;
        return TD_OK;
    }
    if (slots->layout.kind == TD_ARROW_NUMBER || slots->layout.kind == TD_ARROW_DECIMAL)
        return td_slots_values(slots, &given->data);
    if (slots->layout.kind == TD_ARROW_BOOL) {
        uint8_t *truths;
        TD_TRY(td_slots_bits(slots, slots->array->buffers[1], false, &truths));
        given->dtype = TD_BOOL;
        given->data = truths;
        return TD_OK;
    }
    given->dtype = TD_STRING;
    TD_TRY(td_tensor_alloc(given, slots->arena, slots->err));
    return td_slots_strings(slots, given->data);
}

typedef struct {
    td_json_kind kind;
    td_string text;
} scalar;

/* A value that is no plain integer, as JSON would have it. `room` has TD_DECIMAL_ROOM bytes. */
static scalar scalar_at(td_arrow_layout layout, const td_tensor *given, size_t i, char *room) {
    if (layout.kind == TD_ARROW_DECIMAL) {
        char *end = td_format_decimal(room, (const char *)given->data + i * layout.width, layout.width, layout.scale);
        return (scalar){layout.scale ? TD_JSON_FRACTION : TD_JSON_INTEGER, td_span(room, end)};
    }
    if (given->dtype == TD_STRING) return (scalar){TD_JSON_STRING, ((const td_string *)given->data)[i]};
    if (given->dtype == TD_BOOL) return (scalar){TD_JSON_BOOL, td_str(td_integer_at(given, i) ? "true" : "false")};
    double value = td_float_at(given, i);
    if (isfinite(value)) return (scalar){TD_JSON_FRACTION, td_span(room, td_format_float64(room, value))};
    return (scalar){TD_JSON_NONFINITE, td_str(isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity")};
}

static td_status convert_scalar(scalar value, size_t i, void *element, td_gaps *gaps) {
    if (value.kind == TD_JSON_STRING) TD_TRY(td_work_charge(&gaps->arena->work, value.text.size, gaps->err));
    bool missing;
    td_phrase problem;
    td_status status = td_cell_convert(gaps->input, value.kind, value.text, element, &missing, &problem);
    if (status == TD_OK) return missing ? td_gaps_mark(gaps, i) : TD_OK;
    td_phrase shown = value.kind == TD_JSON_STRING ? td_quote(value.text) : td_excerpt(value.text);
    return gaps->refuse(gaps, i, status, td_phrase_of("%s %s", shown.text, problem.text).text);
}

static td_status convert_through_text(const td_slots *slots, td_gaps *gaps, td_tensor *elements) {
    td_tensor given = *elements;
    elements->dtype = gaps->input->type.dtype;
    TD_TRY(td_work_charge(&slots->arena->work, td_size_mul(slots->count, WORK_PER_TEXT), slots->err));
    TD_TRY(td_tensor_alloc(elements, slots->arena, slots->err));
    size_t width = td_dtype_size(elements->dtype);
    td_text_builder text = td_text_builder_make(slots->arena, slots->err);
    TD_WORK_TILES(tile, slots->count, &slots->arena->work, slots->err) {
        for (size_t i = tile.first; i < tile.end; i++) {
            if (td_is_gap(gaps, i)) continue;
            char room[TD_DECIMAL_ROOM];
            scalar value = scalar_at(slots->layout, &given, i, room);
            if (elements->dtype == TD_STRING) { /* the element will be a view of it */
                TD_TRY(td_text_append(&text, value.text));
                value.text = td_text_finish(&text);
            }
            TD_TRY(convert_scalar(value, i, (char *)elements->data + i * width, gaps));
        }
    }
    return TD_OK;
}

static td_status convert(const td_slots *slots, td_gaps *gaps, td_tensor *elements) {
    td_dtype declared = gaps->input->type.dtype;
    if (slots->layout.times.kind != TD_NOT_TIMES)
        return td_convert_times(elements, slots->layout.times, slots->place, gaps);
    if (slots->layout.kind == TD_ARROW_DECIMAL) return convert_through_text(slots, gaps, elements);
    if (elements->dtype == declared) return TD_OK;
    if (td_can_retype(elements->dtype, declared)) return td_retype(elements, slots->place, gaps);
    return convert_through_text(slots, gaps, elements);
}

td_status td_slots_elements(const td_slots *slots, td_gaps *gaps, td_tensor *elements) {
    if (slots->nulls) TD_TRY(td_gaps_mark_all(gaps, slots->nulls));
    if (slots->layout.kind == TD_ARROW_NULL || slots->layout.kind == TD_ARROW_STRUCT) {
        size_t first = td_slots_first_value(slots);
        if (first < slots->count)
            return gaps->refuse(gaps, first, TD_ERR_ARG, "it is a struct, where a number, string or list is due");
        *elements = (td_tensor){.dtype = gaps->input->type.dtype, .rank = 1, .shape = {(int64_t)slots->count}};
        return td_tensor_alloc(elements, slots->arena, slots->err);
    }
    TD_TRY(read_as_given(slots, elements));
    const void *given = elements->data;
    TD_TRY(convert(slots, gaps, elements));
    TD_TRY(td_gaps_mark_listed(gaps, elements));
    bool may_be_borrowed = slots->layout.kind == TD_ARROW_NUMBER && !slots->picks && elements->data == given;
    if (!gaps->marks || !may_be_borrowed) return TD_OK;
    TD_TRY(td_tensor_alloc(elements, slots->arena, slots->err));
    return td_move_bytes(elements->data, given, td_tensor_bytes(elements), slots->arena, slots->err);
}

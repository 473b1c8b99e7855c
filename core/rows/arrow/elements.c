#include "core/rows/arrow/elements.h"

#include "core/rows/arrow/decimal.h"
#include "core/rows/arrow/strings.h"
#include "core/rows/retype.h"
#include "core/rows/times.h"
#include "core/tensor/move.h"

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

static td_scalar decimal_at(const void *context, const td_tensor *given, size_t i, char *room) {
    _Static_assert((int)TD_DECIMAL_ROOM <= TD_SCALAR_ROOM, "a decimal's text must fit");
    const td_arrow_layout *layout = context;
    char *end = td_format_decimal(room, (const char *)given->data + i * layout->width, layout->width, layout->scale);
    return (td_scalar){layout->scale ? TD_JSON_FRACTION : TD_JSON_INTEGER, td_span(room, end)};
}

static td_status convert(const td_slots *slots, td_gaps *gaps, td_tensor *elements) {
    if (slots->layout.times.kind != TD_NOT_TIMES)
        return td_convert_times(elements, slots->layout.times, slots->place, gaps);
    if (slots->layout.kind == TD_ARROW_DECIMAL)
        return td_retype_scalars(elements, decimal_at, &slots->layout, slots->place, gaps);
    return td_retype(elements, slots->place, gaps);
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

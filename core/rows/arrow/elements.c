#include "core/rows/arrow/elements.h"

#include "core/rows/arrow/decimal.h"
#include "core/rows/arrow/strings.h"
#include "core/rows/values/retype.h"
#include "core/rows/values/times.h"
#include "core/tensor/move.h"

static td_status read_byte_bools(const td_cells *cells, td_tensor *given) {
    void *bytes;
    TD_TRY(td_cells_values(cells, &bytes));
    given->dtype = TD_BOOL;
    TD_TRY(td_tensor_alloc(given, cells->arena, cells->err));
    for (size_t i = 0; i < cells->count; i++) ((uint8_t *)given->data)[i] = ((const uint8_t *)bytes)[i] != 0;
    return TD_OK;
}

/* In the array's own dtype. Decimals have none, and are only bytes. */
static td_status read_as_given(const td_cells *cells, td_tensor *given) {
    *given = (td_tensor){.dtype = cells->layout.dtype, .rank = 1, .shape = {(int64_t)cells->count}};
    if (cells->layout.meaning == TD_ARROW_BYTE_BOOL) return read_byte_bools(cells, given);
    if (cells->layout.times.kind != TD_NOT_TIMES && given->dtype != TD_INT64) {
        int64_t *counts;
        TD_TRY(td_cells_integers(cells, &counts));
        given->dtype = TD_INT64;
        given->data = counts;
        return TD_OK;
    }
    if (cells->layout.kind == TD_ARROW_NUMBER || cells->layout.kind == TD_ARROW_DECIMAL)
        return td_cells_values(cells, &given->data);
    if (cells->layout.kind == TD_ARROW_BOOL) {
        uint8_t *truths;
        TD_TRY(td_cells_bits(cells, cells->array->buffers[1], false, &truths));
        given->dtype = TD_BOOL;
        given->data = truths;
        return TD_OK;
    }
    given->dtype = TD_STRING;
    TD_TRY(td_tensor_alloc(given, cells->arena, cells->err));
    return td_cells_strings(cells, given->data);
}

static td_scalar decimal_at(const void *context, const td_tensor *given, size_t i, char *room) {
    _Static_assert((int)TD_DECIMAL_ROOM <= TD_SCALAR_ROOM, "a decimal's text must fit");
    const td_arrow_layout *layout = context;
    char *end = td_format_decimal(room, layout, given->data, i);
    return (td_scalar){layout->scale ? TD_JSON_FRACTION : TD_JSON_INTEGER, td_span(room, end)};
}

static td_scalar uuid_at(const void *context, const td_tensor *given, size_t i, char *room) {
    (void)context;
    td_string uuid = ((const td_string *)given->data)[i];
    char *out = room;
    for (size_t at = 0; at < uuid.size; at++) {
        if (at == 4 || at == 6 || at == 8 || at == 10) *out++ = '-';
        *out++ = "0123456789abcdef"[(uint8_t)uuid.bytes[at] >> 4];
        *out++ = "0123456789abcdef"[(uint8_t)uuid.bytes[at] & 15];
    }
    return (td_scalar){TD_JSON_STRING, td_span(room, out)};
}

static td_scalar period_at(const void *context, const td_tensor *given, size_t i, char *room) {
    _Static_assert((int)TD_PERIOD_ROOM <= TD_SCALAR_ROOM, "a period's text must fit");
    return (td_scalar){TD_JSON_STRING, td_format_period(room, *(const td_period *)context, td_integer_at(given, i))};
}

static td_status convert(const td_cells *cells, td_gaps *gaps, td_tensor *elements) {
    if (cells->layout.meaning == TD_ARROW_UUID) return td_retype_scalars(elements, uuid_at, NULL, cells->place, gaps);
    if (cells->layout.meaning == TD_ARROW_PERIOD)
        return td_retype_scalars(elements, period_at, &cells->layout.period, cells->place, gaps);
    if (cells->layout.times.kind != TD_NOT_TIMES)
        return td_convert_times(elements, cells->layout.times, cells->place, gaps);
    if (cells->layout.kind == TD_ARROW_DECIMAL)
        return td_retype_scalars(elements, decimal_at, &cells->layout, cells->place, gaps);
    return td_retype(elements, cells->place, gaps);
}

td_status td_cells_elements(const td_cells *cells, td_gaps *gaps, td_tensor *elements) {
    if (cells->nulls) TD_TRY(td_gaps_mark_all(gaps, cells->nulls));
    if (cells->layout.kind == TD_ARROW_NULL || cells->layout.kind == TD_ARROW_STRUCT) {
        size_t first = td_cells_first_value(cells);
        if (first < cells->count)
            return gaps->refuse(gaps, first, TD_ERR_ARG, "it is a struct, where a number, string or list is due");
        *elements = (td_tensor){.dtype = gaps->input->type.dtype, .rank = 1, .shape = {(int64_t)cells->count}};
        return td_tensor_alloc(elements, cells->arena, cells->err);
    }
    TD_TRY(read_as_given(cells, elements));
    const void *given = elements->data;
    TD_TRY(convert(cells, gaps, elements));
    TD_TRY(td_gaps_mark_listed(gaps, elements));
    bool may_be_borrowed = cells->layout.kind == TD_ARROW_NUMBER && !cells->picks && elements->data == given;
    if (!gaps->marks || !may_be_borrowed) return TD_OK;
    TD_TRY(td_tensor_alloc(elements, cells->arena, cells->err));
    return td_move_bytes(elements->data, given, td_tensor_bytes(elements), cells->arena, cells->err);
}

#include "core/load/compare.h"

#include "core/io/json/tensor_read.h"
#include "core/memory/buffer.h"
#include "core/tensor/ragged.h"

#include <inttypes.h>
#include <math.h>

static bool floats_match(double got, double wanted, td_tolerance tolerance) {
    if (isnan(got) || isnan(wanted)) return isnan(got) && isnan(wanted);
    if (!tolerance.given || isinf(got) || isinf(wanted)) return got == wanted && !signbit(got) == !signbit(wanted);
    return fabs(got - wanted) <= tolerance.absolute + tolerance.relative * fabs(wanted);
}

static bool elements_match(const td_tensor *got, const td_tensor *wanted, size_t i, td_tolerance tolerance) {
    if (got->dtype == TD_STRING)
        return td_string_equal(((const td_string *)got->data)[i], ((const td_string *)wanted->data)[i]);
    if (td_dtype_in(got->dtype, TD_ANY_FLOAT))
        return floats_match(td_float_at(got, i), td_float_at(wanted, i), tolerance);
    return td_integer_at(got, i) == td_integer_at(wanted, i);
}

/* ", row 2", and which of the row's values it is if rows are lists. */
static td_phrase position_text(const td_tensor *tensor, size_t i) {
    if (tensor->rank == 0) return (td_phrase){0};
    int64_t row = td_row_of(tensor, i);
    if (td_nested_rank(tensor) == 1) return td_phrase_of(", row %" PRId64, row);
    size_t first = (size_t)(tensor->ragged ? tensor->offsets[row] : row) * td_extent(tensor, 1, tensor->rank);
    return td_phrase_of(", row %" PRId64 ", item %zu", row, i - first);
}

/* Nested lists do not show that sequences of one length are ragged, nor the axes below an empty list. */
static td_status fill_in_shape(const td_tensor *got, td_value *expected, td_arena *arena, td_error *err) {
    td_tensor *wanted = &expected->tensor;
    bool may_be_sequences = wanted->rank > 1 || td_tensor_count(wanted) == 0;
    if (got->ragged && may_be_sequences) TD_TRY(td_view_as_sequences(wanted, "it", &expected->place, arena, err));
    if (wanted->rank == 0 || wanted->shape[wanted->rank - 1] != 0) return TD_OK;
    for (; wanted->rank < got->rank; wanted->rank++) wanted->shape[wanted->rank] = got->shape[wanted->rank];
    return TD_OK;
}

static td_status compare_shapes(const td_tensor *got, const td_value *expected, td_error *err) {
    const td_tensor *wanted = &expected->tensor;
    bool same_rows = got->ragged == wanted->ragged && (!got->ragged || got->batch == wanted->batch);
    for (int64_t row = 0; same_rows && got->ragged && row < got->batch; row++)
        if (td_sequence_length(got, row) != td_sequence_length(wanted, row))
            return td_fail(
                err, TD_ERR_SHAPE, &expected->place,
                "output " TD_PLAIN ", row %" PRId64 " has length %" PRId64 ", but the check expects %" PRId64,
                td_quote(expected->name).text, row, td_sequence_length(got, row), td_sequence_length(wanted, row));
    if (same_rows && td_same_shape(got, wanted)) return TD_OK;
    return td_fail(err, TD_ERR_SHAPE, &expected->place, "output " TD_PLAIN " has shape %s, but the check expects %s",
                   td_quote(expected->name).text, td_shape_text(got).text, td_shape_text(wanted).text);
}

static bool is_jump(double from, double to) {
    return !(fabs(from - to) <= 0.01 * (1 + fabs(from)));
}

static bool is_explained(const td_tensor *got, const td_tensor *other, const td_tensor *wanted, size_t i,
                         td_tolerance tolerance, bool *crossed_edge) {
    bool is_match = elements_match(other, wanted, i, tolerance), jumps = true;
    if (td_dtype_in(got->dtype, TD_ANY_FLOAT)) {
        double value = td_float_at(got, i), moved = td_float_at(other, i);
        td_tolerance wider = {true, tolerance.relative, tolerance.absolute + fabs(moved - value)};
        jumps = is_jump(value, moved);
        if (!jumps && moved != value) is_match |= floats_match(value, td_float_at(wanted, i), wider);
    }
    *crossed_edge |= is_match && jumps;
    return is_match;
}

/* The alternatives that have the shape that is expected. */
static td_status find_comparable(const td_alternatives *alternatives, const td_value *expected, td_buffer *found,
                                 td_arena *arena, td_error *err) {
    for (const td_tensor *other = alternatives->items; other < alternatives->items + alternatives->count; other++)
        if (compare_shapes(other, expected, err) == TD_OK)
            TD_TRY(td_buffer_append(found, other, sizeof *other, arena, err));
    return TD_OK;
}

td_status td_compare_output(const td_tensor *output, td_alternatives *alternatives, td_value *expected,
                            td_tolerance tolerance, td_arena *arena, td_error *err) {
    const td_tensor *wanted = &expected->tensor;
    if (expected->bare) TD_TRY(td_value_declare(expected, output->dtype, arena, err));
    if (wanted->dtype != output->dtype)
        return td_fail(err, TD_ERR_DTYPE, &expected->place, "output " TD_PLAIN " is %s, but the check expects %s",
                       td_quote(expected->name).text, td_dtype_name(output->dtype), td_dtype_name(wanted->dtype));
    TD_TRY(fill_in_shape(output, expected, arena, err));

    td_buffer comparable = {0};
    if (alternatives->count) TD_TRY(find_comparable(alternatives, expected, &comparable, arena, err));
    const td_tensor *others = (const td_tensor *)comparable.bytes;
    size_t other_count = comparable.size / sizeof *others;
    if (compare_shapes(output, expected, err) != TD_OK) {
        if (!other_count) return td_failure(err);
        output = others;
        alternatives->crossed_edge = true;
    }
    for (size_t i = 0, count = td_tensor_count(output); i < count; i++) {
        bool is_match = elements_match(output, wanted, i, tolerance);
        for (size_t j = 0; j < other_count && !is_match; j++)
            is_match = is_explained(output, &others[j], wanted, i, tolerance, &alternatives->crossed_edge);
        if (!is_match)
            return td_fail(err, TD_ERR_VALUE, &expected->place,
                           "output " TD_PLAIN TD_PLAIN " is %s, but the check expects %s",
                           td_quote(expected->name).text, position_text(output, i).text,
                           td_element_text(output, i).text, td_element_text(wanted, i).text);
    }
    return TD_OK;
}

#include "core/rows/whole.h"

#include "core/rows/values/retype.h"
#include "core/rows/values/times.h"
#include "core/tensor/move.h"

#include <inttypes.h>

/* MLServer gives each column of a table as [N,1]. */
static bool is_standing_vector(const td_declaration *input, const td_tensor *tensor) {
    return td_declares_vector(input) && tensor->rank == 2 && !tensor->ragged && tensor->shape[1] == 1;
}

/* Sequences are the rows of a dense input if each has the declared length, or with none that of the first. */
static td_status view_as_dense(const td_declaration *input, td_value *value, td_error *err) {
    td_tensor *tensor = &value->tensor;
    const td_tensor *type = &input->type;
    bool is_standing = type->rank == 1 && tensor->rank == 1;
    bool is_open = type->rank == TD_UNKNOWN_RANK && tensor->rank < TD_MAX_RANK;
    bool has_their_rank = tensor->rank + 1 == type->rank || is_standing || is_open;
    if (!has_their_rank || !td_declares_rows(input)) return TD_OK; /* and is refused */
    int64_t due = is_standing ? 1 : is_open ? TD_UNKNOWN_SIZE : type->shape[1];
    if (due < 0 && tensor->batch > 0) due = tensor->offsets[1];
    for (int64_t row = 0; row < tensor->batch; row++) {
        int64_t length = tensor->offsets[row + 1] - tensor->offsets[row];
        if (length == due) continue;
        td_error_set(err, TD_ERR_SHAPE, &value->place,
                     "input %s is ragged, but the pipeline declares it dense: a row has length %" PRId64
                     ", where %" PRId64 " is due",
                     input->name.bytes, length, due);
        return td_error_in_row(err, row);
    }
    td_tensor dense = {.dtype = tensor->dtype,
                       .rank = tensor->rank + !is_standing,
                       .shape = {tensor->batch, due < 0 ? 0 : due},
                       .data = tensor->data};
    for (int axis = 1; axis < tensor->rank; axis++) dense.shape[axis + 1] = tensor->shape[axis];
    *tensor = dense;
    return TD_OK;
}

static bool elements_are_rows(const td_declaration *input, const td_tensor *tensor) {
    if (tensor->rank == 0) return true;
    bool is_vector = tensor->rank == 1 && !tensor->ragged && !input->type.ragged;
    return is_vector && td_declares_rows(input) && !td_has_whole_default(input);
}

static td_status read_bare(td_value *value, td_gaps *gaps) {
    const td_literal *literal = td_literal_of(value);
    td_place data = td_place_key(&value->place, "data");
    value->bare = NULL;
    value->tensor.dtype = gaps->input->type.dtype;
    gaps->null_is_nan = literal->is_data && !literal->has_no_floats && td_dtype_in(value->tensor.dtype, TD_ANY_FLOAT);
    TD_TRY(td_tensor_alloc(&value->tensor, gaps->arena, gaps->err));
    td_status status = td_literal_read_by_rule(literal, literal->is_data ? &data : &value->place, &gaps->rule,
                                               value->tensor.data, gaps->arena, gaps->err);
    if (!td_is_refusal(status) || status == TD_ERR_MALFORMED || value->tensor.rank == 0) return status;
    /* Flat data, or values with their lengths apart, do not show the row in their place. */
    int64_t row = td_row_of(&value->tensor, gaps->last_converted);
    gaps->err->reason_names_row &= gaps->err->row == row;
    return td_error_in_row(gaps->err, row);
}

static td_status read_numpy_times(td_value *value, td_gaps *gaps) {
    const int64_t not_a_time = INT64_MIN, *counts = value->tensor.data;
    TD_WORK_TILES(tile, gaps->count, &gaps->arena->work, gaps->err) {
        for (size_t i = tile.first; i < tile.end; i++)
            if (counts[i] == not_a_time) TD_TRY(td_gaps_mark(gaps, i));
    }
    return td_convert_times(&value->tensor, value->times, &value->place, gaps);
}

static td_status convert(td_value *value, td_gaps *gaps) {
    if (value->bare) return read_bare(value, gaps);
    if (value->times.kind != TD_NOT_TIMES) return read_numpy_times(value, gaps);
    return td_retype(&value->tensor, &value->place, gaps);
}

static td_status copy_data(td_tensor *tensor, td_arena *arena, td_error *err) {
    const void *borrowed = tensor->data;
    TD_TRY(td_tensor_alloc(tensor, arena, err));
    return td_move_bytes(tensor->data, borrowed, td_tensor_bytes(tensor), arena, err);
}

/* Whether its sender chose an integer dtype for it. In JSON, such a tensor is still bare if it has a null. */
static bool is_integer_tensor(const td_value *value) {
    if (value->bare) return td_literal_of(value)->is_data && td_literal_of(value)->has_no_floats;
    return !value->is_of_table && td_dtype_in(value->tensor.dtype, TD_INTEGERS);
}

/* Shapes and values are checked apart, so the check that follows a refused one may find an earlier row at fault. Takes
 * that one's status. A refusal with no row is that of all rows. */
static td_status blame_earlier_row(const td_error *refusal, td_status later, td_error *err) {
    if (later == TD_OK || (td_is_refusal(later) && err->row >= refusal->row)) *err = *refusal;
    return td_failure(err);
}

static td_status blame_values_or_shape(const td_declaration *input, td_value *value, td_arena *arena, td_error *err) {
    const td_error refusal = *err;
    if (!td_is_refusal(refusal.code) || refusal.row <= 0) return td_failure(err);
    value->tensor.dtype = input->type.dtype; /* so that only the shape can differ */
    return blame_earlier_row(&refusal, td_declaration_apply(input, value, arena, err), err);
}

static td_status blame_lengths_or_values(const td_declaration *input, td_value *value, td_arena *arena, td_error *err) {
    const td_error refusal = *err;
    if (!value->bare || refusal.row <= 0) return td_failure(err);
    td_gaps gaps = td_gaps_start(input, td_declares_vector(input), td_tensor_count(&value->tensor), arena, err);
    return blame_earlier_row(&refusal, read_bare(value, &gaps), err);
}

/* `marks` are those that the gaps had before they were filled. */
static td_status count_defaults(td_defaults_taken *taken, const td_gaps *gaps, const uint8_t *marks,
                                const td_tensor *tensor) {
    taken->count += gaps->defaults_used;
    if (!marks || !gaps->defaults_used || !taken->notes_rows || tensor->rank == 0) return TD_OK;
    if (tensor->rank == 1 && !tensor->ragged)
        return td_defaults_note(taken, (td_defaulted_rows){0, tensor->shape[0], marks, 1}, gaps->arena, gaps->err);
    for (size_t i = 0; i < gaps->count; i++)
        if (marks[i])
            TD_TRY(td_defaults_note(taken, (td_defaulted_rows){td_row_of(tensor, i), 1, .each = 1}, gaps->arena,
                                    gaps->err));
    return TD_OK;
}

td_status td_take_whole(const td_declaration *input, td_value *value, td_defaults_taken *taken, td_arena *arena,
                        td_error *err) {
    td_tensor *tensor = &value->tensor;
    if (value->is_column) return td_declaration_apply(input, value, arena, err);
    if (tensor->ragged && !input->type.ragged && view_as_dense(input, value, err) != TD_OK)
        return blame_lengths_or_values(input, value, arena, err);
    if (is_standing_vector(input, tensor)) tensor->rank = 1;

    td_declaration taking_counts;
    if (input->refuses_bare_numbers && is_integer_tensor(value)) {
        taking_counts = *input;
        taking_counts.refuses_bare_numbers = false;
        input = &taking_counts;
    }
    const void *given = tensor->data;
    td_gaps gaps = td_gaps_start(input, elements_are_rows(input, tensor), td_tensor_count(tensor), arena, err);
    if (value->nulls && memchr(value->nulls, 1, gaps.count)) TD_TRY(td_gaps_mark_all(&gaps, value->nulls));
    if (convert(value, &gaps) != TD_OK) return blame_values_or_shape(input, value, arena, err);
    TD_TRY(td_declaration_apply(input, value, arena, err));

    TD_TRY(td_gaps_mark_listed(&gaps, tensor));
    const uint8_t *marks = gaps.marks;
    if (tensor->data == given) TD_TRY(td_gaps_settle_nans(&gaps, tensor));
    if (gaps.marks && tensor->data == given) TD_TRY(copy_data(tensor, arena, err));
    TD_TRY(td_gaps_fill(&gaps, tensor, &value->place));
    return count_defaults(taken, &gaps, marks, tensor);
}

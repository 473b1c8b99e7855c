#include "core/op/op.h"

#include "core/tensor/ragged.h"

#include <inttypes.h>

size_t td_op_input_count(const td_op *op) {
    size_t count = 0;
    while (op->inputs[count].name) count++;
    return count;
}

size_t td_op_arg_count(const td_op *op) {
    size_t count = 0;
    while (op->args && op->args[count].name) count++;
    return count;
}

size_t td_op_output_count(const td_op *op) {
    size_t count = 0;
    while (op->outputs[count].name) count++;
    return count;
}

bool td_op_has_index(const td_op *op) {
    for (const td_input_spec *input = op->inputs; input->name; input++)
        if (input->flags & TD_IN_INDEXED) return true;
    return false;
}

td_phrase td_op_input_name(const td_op *op, size_t input) {
    return td_op_is_variadic(op) ? td_phrase_of("x%zu", input) : td_phrase_of("%s", op->inputs[input].name);
}

bool td_is_fixed_name(const td_op *op, td_string text) {
    for (td_dtype dtype = 0; dtype < TD_DTYPE_COUNT; dtype++)
        if (td_string_is(text, td_dtype_name(dtype))) return true;
    if (!op) return false;
    uint64_t position;
    if (td_op_is_variadic(op) && td_starts_with(text, "x"))
        return td_parse_digits((td_string){text.bytes + 1, text.size - 1}, &position);
    for (const td_input_spec *input = op->inputs; input->name; input++)
        if (td_string_is(text, input->name) || (input->form && td_string_is(text, input->form))) return true;
    for (const td_arg_spec *arg = op->args; arg && arg->name; arg++)
        if (td_string_is(text, arg->name)) return true;
    for (const td_output_spec *output = op->outputs; output->name; output++)
        if (td_string_is(text, output->name)) return true;
    return td_string_is(text, op->name);
}

td_status td_error_at_element(td_error *err, const td_tensor *tensor, size_t i) {
    return tensor->rank > 0 ? td_error_in_row(err, td_row_of(tensor, i)) : td_failure(err);
}

td_status td_fail_element(td_call *call, size_t input, size_t i, const char *format, ...) {
    const td_tensor *tensor = call->in[input];
    td_error_set(call->err, TD_ERR_VALUE, call->input_places[input], TD_PLAIN ": %s ",
                 td_op_input_name(call->op, input).text, td_element_text(tensor, i).text);
    call->err->element.piece = 1;
    call->err->element.input = input;
    call->err->element.index = i;
    va_list values;
    va_start(values, format);
    td_error_append_list(call->err, format, values);
    va_end(values);
    return td_error_at_element(call->err, tensor, i);
}

td_status td_call_charge_elements(td_call *call, uint64_t count) {
    if (!call->op->cost || count <= call->charged_elements) return TD_OK;
    uint64_t more = count - call->charged_elements;
    call->charged_elements = count;
    return td_call_charge(call, more, call->op->cost);
}

td_status td_call_alloc(td_call *call, td_tensor *tensor) {
    TD_TRY(td_tensor_alloc(tensor, call->arena, call->err));
    return tensor == call->out ? td_call_charge_elements(call, td_tensor_count(tensor)) : TD_OK;
}

td_status td_call_alloc_like(td_call *call, const td_tensor *like) {
    td_dtype dtype = call->out->dtype;
    *call->out = *like;
    call->out->dtype = dtype;
    return td_call_alloc(call, call->out);
}

td_status td_call_sequences(td_call *call, size_t input, td_tensor *sequences) {
    *sequences = *call->in[input];
    if (sequences->ragged) return TD_OK;
    return td_view_as_sequences(sequences, td_op_input_name(call->op, input).text, call->input_places[input],
                                call->arena, call->err);
}

td_status td_call_axis(td_call *call, const td_place *place, int64_t axis, int rank, int *resolved) {
    if (axis >= -rank && axis < rank) {
        *resolved = (int)(axis < 0 ? axis + rank : axis);
        return TD_OK;
    }
    if (!place) place = call->place;
    if (rank == 0)
        return td_fail(call->err, TD_ERR_ARG, place, "axis %" PRId64 " is given, but a scalar has none", axis);
    return td_fail(call->err, TD_ERR_ARG, place, "axis %" PRId64 " is out of range: it must be from %d to %d", axis,
                   -rank, rank - 1);
}

td_status td_call_check_rank(td_call *call, int64_t result_rank) {
    if (result_rank <= TD_MAX_RANK) return TD_OK;
    return td_fail(call->err, TD_ERR_SHAPE, call->place, "the result would have rank %" PRId64 ", and the most is %d",
                   result_rank, TD_MAX_RANK);
}

#include "core/pipeline/secrecy.h"

#include "core/tensor/ragged.h"

static uint64_t bit_of(size_t variable) {
    return UINT64_C(1) << variable % 64;
}

static bool is_setting(td_arg_type type) {
    return type == TD_ARG_INTEGER || type == TD_ARG_FLAG || type == TD_ARG_CHOICE || type == TD_ARG_DTYPE;
}

/* That of what the step makes. */
static td_lineage lineage_of(const td_step *step, const td_lineage *slots) {
    const td_call *call = &step->call;
    td_lineage lineage = {.is_shown = !step->constant};
    for (size_t i = 0, count = td_op_arg_count(call->op); i < count; i++)
        if (call->args[i].given && !is_setting(call->op->args[i].type)) lineage.is_shown = false;
    for (size_t i = 0; i < call->input_count; i++) {
        if (!call->in[i]) continue;
        td_lineage input = td_step_reads_slot(step, i) ? slots[step->slots[i]] : (td_lineage){0};
        lineage.is_shown &= input.is_shown;
        lineage.variables |= input.variables;
    }
    return lineage;
}

td_status td_secrecy_find(td_secrecy *secrecy, td_steps steps, size_t variable_count, size_t slot_count,
                          td_values outputs, td_arena *arena, td_error *err) {
    TD_NEW(td_lineage, slots, slot_count, arena, err);
    for (size_t slot = 0; slot < variable_count; slot++) slots[slot] = (td_lineage){true, bit_of(slot)};
    for (size_t i = 0; i < outputs.count; i++) slots[outputs.items[i].slot].is_shown = true;
    for (const td_step *step = steps.items; step < steps.items + steps.count; step++) {
        td_lineage made = lineage_of(step, slots);
        for (size_t slot = step->first_slot; slot < step->first_slot + step->call.output_count; slot++)
            slots[slot] = (td_lineage){slots[slot].is_shown || made.is_shown, made.variables};
    }
    *secrecy = (td_secrecy){slots, variable_count};
    return TD_OK;
}

typedef struct {
    const td_secrecy *secrecy;
    const td_step *step;
    const td_tensor *tensors;
    uint64_t variables; /* that the step's inputs are computed from */
} failed_step;

static double number_at(const td_tensor *tensor, size_t i) {
    if (td_dtype_in(tensor->dtype, TD_ANY_FLOAT)) return td_float_at(tensor, i);
    int64_t integer = td_integer_at(tensor, i);
    return tensor->dtype == TD_UINT64 ? (double)(uint64_t)integer : (double)integer;
}

/* Whether sent[j] is value[i], or a text that holds it. */
static bool holds(const td_tensor *sent, size_t j, const td_tensor *value, size_t i) {
    if ((sent->dtype == TD_STRING) != (value->dtype == TD_STRING)) return false;
    if (sent->dtype == TD_STRING) {
        td_string whole = ((const td_string *)sent->data)[j], part = ((const td_string *)value->data)[i];
        return !part.size || (whole.size && memmem(whole.bytes, whole.size, part.bytes, part.size));
    }
    if (td_dtype_in(sent->dtype, TD_ANY_FLOAT) || td_dtype_in(value->dtype, TD_ANY_FLOAT))
        return number_at(sent, j) == number_at(value, i);
    return td_integer_at(sent, j) == td_integer_at(value, i);
}

static bool row_holds(const td_tensor *sent, int64_t row, const td_tensor *value, size_t i) {
    if (sent->rank == 0) return holds(sent, 0, value, i);
    if (row < 0 || row >= td_row_count(sent)) return false;
    size_t width = td_extent(sent, 1, sent->rank);
    size_t first = (size_t)(sent->ragged ? sent->offsets[row] : row) * width;
    size_t end = (size_t)(sent->ragged ? sent->offsets[row + 1] : row + 1) * width;
    for (size_t j = first; j < end; j++)
        if (holds(sent, j, value, i)) return true;
    return false;
}

/* A hidden value may still be the caller's own: a category that an imputer has passed on, or a token of a text. */
static bool is_callers_element(const failed_step *failed, const td_error *err) {
    if (!td_step_reads_slot(failed->step, err->element.input)) return false;
    size_t slot = failed->step->slots[err->element.input];
    td_lineage lineage = failed->secrecy->slots[slot];
    if (lineage.is_shown) return true;
    for (size_t variable = 0; variable < failed->secrecy->variable_count; variable++)
        if (lineage.variables & bit_of(variable) &&
            row_holds(&failed->tensors[variable], err->row, &failed->tensors[slot], err->element.index))
            return true;
    return false;
}

static bool is_size_of(const td_tensor *tensor, td_string text, int64_t row) {
    uint64_t number;
    if (!td_parse_digits(text, &number)) return td_string_is(text, td_shape_text(tensor).text);
    if (number <= (uint64_t)td_nested_rank(tensor) || number == td_tensor_count(tensor)) return true;
    for (int axis = 0; axis < tensor->rank; axis++)
        if (number == (uint64_t)tensor->shape[axis]) return true;
    if (!tensor->ragged) return false;
    return number == (uint64_t)tensor->batch ||
           (row >= 0 && row < tensor->batch && number == (uint64_t)td_sequence_length(tensor, row));
}

/* The size of a hidden value can be a constant's value, as a one-hot's is its depth. A constant's own size is not. */
static bool is_known_size(const failed_step *failed, td_string text, int64_t row) {
    const td_step *step = failed->step;
    for (size_t i = 0; i < step->call.input_count; i++) {
        const td_tensor *input = step->call.in[i];
        if (td_step_reads_slot(step, i))
            input = td_is_hidden(failed->secrecy, step->slots[i]) ? NULL : &failed->tensors[step->slots[i]];
        if (input && is_size_of(input, text, row)) return true;
    }
    for (size_t variable = 0; variable < failed->secrecy->variable_count; variable++)
        if (failed->variables & bit_of(variable) && is_size_of(&failed->tensors[variable], text, row)) return true;
    return false;
}

static bool is_integer_setting(const td_call *call, td_string text) {
    uint64_t number;
    if (!td_parse_digits(text, &number)) return false;
    for (size_t i = 0, count = td_op_arg_count(call->op); i < count; i++)
        if (call->op->args[i].type == TD_ARG_INTEGER && (uint64_t)call->args[i].integer == number) return true;
    return false;
}

static bool is_harmless(const td_error *err, size_t number, td_string text, const void *context) {
    const failed_step *failed = context;
    if ((int64_t)number == err->element.piece) return is_callers_element(failed, err);
    const td_call *call = &failed->step->call;
    return td_is_fixed_name(call->op, text) || is_known_size(failed, text, err->row) || is_integer_setting(call, text);
}

void td_conceal_step_error(const td_secrecy *secrecy, const td_step *step, const td_tensor *tensors, td_error *err) {
    if (!td_hides_constants(secrecy) || err->code == TD_DEFERRED) return;
    td_lineage lineage = lineage_of(step, secrecy->slots);
    if (!lineage.is_shown)
        td_error_conceal(err, is_harmless, &(failed_step){secrecy, step, tensors, lineage.variables});
}

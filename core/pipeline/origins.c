#include "core/pipeline/origins.h"

#include "core/op/broadcast.h"
#include "core/ops/registry.h"

enum { WIDEST = 1024 }; /* a wider value is features, such as one-hots, and no table of keys */

typedef struct {
    const td_origin *origins;
    const td_step *step;
    td_arena *arena;
    td_error *err;
} tracer;

static int64_t merged(int64_t a, int64_t b) {
    if (a == TD_FROM_NO_INPUT || a == b) return b;
    return b == TD_FROM_NO_INPUT ? a : TD_FROM_SEVERAL_INPUTS;
}

static td_origin operand(const tracer *t, size_t input) {
    return td_origin_of_input(t->origins, t->step, input);
}

static int64_t column_of(td_origin origin, size_t column) {
    return origin.columns && column < origin.width ? origin.columns[column] : origin.input;
}

/* For an operator whose first arg is an axis of `tensor`. */
static bool is_along_columns(const tracer *t, const td_tensor *tensor) {
    int64_t axis = t->step->call.args[0].integer;
    return axis == 1 || (axis < 0 && tensor->rank > 1 && axis + tensor->rank == 1);
}

static td_status keep_columns(const tracer *t, const int64_t *columns, size_t width, td_origin *made) {
    *made = (td_origin){TD_FROM_NO_INPUT};
    for (size_t i = 0; i < width; i++) made->input = merged(made->input, columns[i]);
    if (made->input != TD_FROM_SEVERAL_INPUTS) return TD_OK;
    td_origin first = operand(t, 0); /* whose columns a chain of element-wise steps then shares */
    if (first.columns && first.width == width && memcmp(first.columns, columns, width * sizeof *columns) == 0) {
        *made = first;
        return TD_OK;
    }
    TD_NEW(int64_t, kept, width, t->arena, t->err);
    made->columns = memcpy(kept, columns, width * sizeof *kept);
    made->width = width;
    return TD_OK;
}

static td_status trace_join(const tracer *t, bool stacks, td_origin *made) {
    const td_call *call = &t->step->call;
    int64_t columns[WIDEST];
    size_t width = 0;
    for (size_t i = 0; i < call->input_count; i++) {
        td_origin part = operand(t, i);
        int64_t own = stacks ? 1 : call->in[i]->rank > 1 ? call->in[i]->shape[1] : TD_UNKNOWN_SIZE;
        if (own < 0 || (size_t)own > WIDEST - width) return TD_OK;
        for (size_t j = 0; j < (size_t)own; j++) columns[width++] = stacks ? part.input : column_of(part, j);
    }
    return keep_columns(t, columns, width, made);
}

static td_status trace_gather(const tracer *t, td_origin *made) {
    const td_tensor *indices = t->step->call.in[1];
    td_origin table = operand(t, 0);
    if (!table.columns || td_is_type(indices) || indices->rank > 1 || td_tensor_count(indices) > WIDEST) return TD_OK;
    int64_t columns[WIDEST];
    size_t width = td_tensor_count(indices);
    for (size_t i = 0; i < width; i++) {
        int64_t index = td_index_at(indices, i);
        columns[i] = column_of(table, (size_t)(index < 0 ? index + (int64_t)table.width : index));
    }
    return keep_columns(t, columns, width, made);
}

static td_status trace_elements(const tracer *t, td_origin *made) {
    const td_call *call = &t->step->call;
    if (call->out->rank < 2 || call->out->shape[1] < 0 || call->out->shape[1] > WIDEST) return TD_OK;
    int64_t columns[WIDEST];
    size_t width = (size_t)call->out->shape[1];
    for (size_t j = 0; j < width; j++) columns[j] = TD_FROM_NO_INPUT;
    for (size_t i = 0; i < call->input_count; i++) {
        td_origin from = operand(t, i);
        bool is_aligned = from.width == width && call->in[i] && call->in[i]->rank == call->out->rank;
        for (size_t j = 0; j < width; j++)
            columns[j] = merged(columns[j], is_aligned ? column_of(from, j) : from.input);
    }
    return keep_columns(t, columns, width, made);
}

/* Narrows `made`, which starts as all that the step reads. */
static td_status trace(const tracer *t, td_origin *made) {
    const td_call *call = &t->step->call;
    if (call->op == &td_op_assert) { /* its condition changes no value */
        *made = operand(t, 0);
        return TD_OK;
    }
    if (made->input != TD_FROM_SEVERAL_INPUTS || call->out->ragged) return TD_OK;
    if (call->op == &td_op_stack || call->op == &td_op_concat)
        return is_along_columns(t, call->out) ? trace_join(t, call->op == &td_op_stack, made) : TD_OK;
    if (call->op == &td_op_gather) return is_along_columns(t, call->in[0]) ? trace_gather(t, made) : TD_OK;
    bool is_elementwise = call->op->rows.treatment == TD_ROWS_APART || call->op->rows.check == td_track_broadcast;
    return is_elementwise ? trace_elements(t, made) : TD_OK;
}

td_status td_origins_find(td_origin **origins, td_steps steps, size_t variable_count, size_t slot_count,
                          td_arena *arena, td_error *err) {
    TD_NEW(td_origin, slots, slot_count, arena, err);
    for (size_t slot = 0; slot < slot_count; slot++)
        slots[slot].input = slot < variable_count ? (int64_t)slot : TD_FROM_NO_INPUT;
    for (const td_step *step = steps.items; step < steps.items + steps.count; step++) {
        tracer t = {slots, step, arena, err};
        td_origin *made = &slots[step->first_slot];
        for (size_t i = 0; i < step->call.input_count; i++) made->input = merged(made->input, operand(&t, i).input);
        for (size_t i = 1; i < step->call.output_count; i++) made[i] = *made;
        TD_TRY(trace(&t, made));
    }
    *origins = slots;
    return TD_OK;
}

static int64_t origin_of_element(td_origin origin, const td_tensor *type, size_t element) {
    bool is_matrix = origin.columns && type->rank == 2 && type->shape[1] == (int64_t)origin.width;
    return is_matrix ? origin.columns[element % origin.width] : origin.input;
}

int64_t td_origin_of_fault(const td_origin *origins, const td_step *step, const td_error *err) {
    enum { CONDITION = 1 };
    if (step->call.op == &td_op_assert) return td_origin_of_input(origins, step, CONDITION).input;
    if (err->element.piece >= 0 && td_step_reads_slot(step, err->element.input))
        return origin_of_element(origins[step->slots[err->element.input]], step->call.in[err->element.input],
                                 err->element.index);
    int64_t input = TD_FROM_NO_INPUT;
    for (size_t i = 0; i < step->call.input_count; i++)
        input = merged(input, td_origin_of_input(origins, step, i).input);
    return input;
}

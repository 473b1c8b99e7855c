#include "core/bind/step.h"

#include "core/bind/args.h"
#include "core/bind/typing.h"

static td_status build_index(td_call *call, size_t input) {
    const td_tensor *keys = call->in[input];
    if (keys->rank != 1)
        return td_fail_input(call, input, TD_ERR_SHAPE, "%s must be a flat list, but has shape %s",
                             td_op_input_name(call->op, input).text, td_shape_text(keys).text);
    TD_NEW(td_index, index, 1, call->arena, call->err);
    int64_t repeated;
    TD_TRY(td_index_build(index, keys, &repeated, call->arena, call->err));
    call->index = index;
    return repeated < 0 ? TD_OK : td_fail_element(call, input, (size_t)repeated, "is a duplicate");
}

static td_status bind_inputs(td_step *step, const td_ports *ports) {
    td_call *call = &step->call;
    TD_NEW(td_reading *, readings, ports->input_count, call->arena, call->err);
    TD_NEW(const td_tensor *, in, ports->input_count, call->arena, call->err);
    TD_NEW(size_t, slots, ports->input_count, call->arena, call->err);
    call->in = in;
    step->slots = slots;
    TD_TRY(td_type_inputs(call->op, ports, readings, call->arena, call->err));
    for (size_t i = 0; i < ports->input_count; i++) {
        if (!readings[i]) continue;
        in[i] = &readings[i]->tensor;
        slots[i] = ports->inputs[i]->slot;
        step->constant &= in[i]->data != NULL;
        if (in[i]->data && td_op_input(call->op, i)->flags & TD_IN_INDEXED) {
            call->index = readings[i]->index;
            if (!call->index) TD_TRY(build_index(call, i));
            readings[i]->index = call->index;
        }
    }
    return TD_OK;
}

/* Reads either the args that have the result's dtype, or all the others. */
static td_status bind_args(const td_call *call, const td_ports *ports, td_arg *args, bool results) {
    td_dtype dtype = call->out->dtype; /* the first input's, until `infer` has run */
    for (size_t i = 0, count = td_op_arg_count(call->op); i < count; i++) {
        const td_arg_spec *spec = &call->op->args[i];
        td_value *value = ports->args[i];
        bool is_result = spec->type == TD_ARG_RESULT || spec->type == TD_ARG_RESULTS;
        if (results && !is_result) continue;
        args[i] = (td_arg){.given = value, .integer = spec->fallback, .place = value ? &value->place : NULL};
        if (!value || is_result != results) continue;
        /* null leaves out an optional arg, except where it is a float's NaN. */
        bool is_float = (is_result || spec->type == TD_ARG_ELEMENT) && td_dtype_in(dtype, TD_FLOATS);
        if (td_value_is_null(value) && spec->presence == TD_ARG_OPTIONAL && !is_float)
            args[i].given = false;
        else
            TD_TRY(td_arg_read(spec, value, dtype, &args[i], call->arena, call->err));
    }
    return TD_OK;
}

td_status td_step_bind(td_step *step, const td_invocation *invocation, td_arena *arena, td_error *err) {
    const td_op *op = invocation->op;
    td_ports ports;
    TD_TRY(td_ports_match(&ports, invocation, arena, err));
    TD_NEW(td_arg, args, td_op_arg_count(op), arena, err);
    TD_NEW(td_tensor, types, td_op_output_count(op), arena, err);
    *step = (td_step){.out_types = types,
                      .constant = true,
                      .call = {.op = op,
                               .input_count = ports.input_count,
                               .args = args,
                               .out = types,
                               .output_count = invocation->output_count,
                               .place = invocation->place,
                               .input_places = ports.places,
                               .arena = arena,
                               .err = err}};
    TD_TRY(bind_inputs(step, &ports));
    const td_tensor *first = step->call.in[0];
    if (first) types[0] = (td_tensor){.dtype = first->dtype, .rank = first->rank, .ragged = first->ragged};
    TD_TRY(bind_args(&step->call, &ports, args, false));
    if (op->infer) TD_TRY(op->infer(&step->call));
    return bind_args(&step->call, &ports, args, true);
}

/* Repeated strings share their text, so reading them can cost far more than the memory that they take. */
static td_status spend_on_input(const td_call *call, size_t input) {
    const td_tensor *tensor = call->in[input];
    if (td_op_input(call->op, input)->flags & (TD_IN_TABLE | TD_IN_INDEXED)) return TD_OK;
    TD_TRY(td_arena_spend(call->arena, td_tensor_bytes(tensor), call->err));
    TD_TRY(td_arena_spend(call->arena, (uint64_t)tensor->batch * sizeof *tensor->offsets, call->err));
    return td_arena_spend(call->arena, td_text_bytes(tensor), call->err);
}

td_status td_step_run(const td_step *step, const td_tensor *slots, td_tensor *out, uint64_t *misses, td_arena *arena,
                      td_error *err) {
    TD_NEW(const td_tensor *, in, step->call.input_count, arena, err);
    td_call call = step->call;
    call.in = in;
    call.out = out;
    call.arena = arena;
    call.err = err;
    for (size_t i = 0; i < call.input_count; i++) {
        if (!step->call.in[i]) continue;
        in[i] = step->call.in[i]->data ? step->call.in[i] : &slots[step->slots[i]];
        TD_TRY(spend_on_input(&call, i));
        if (td_op_input(call.op, i)->flags & TD_IN_INDEXED && !call.index) TD_TRY(build_index(&call, i));
    }
    for (size_t i = 0, count = td_op_output_count(call.op); i < count; i++)
        out[i] = (td_tensor){.dtype = step->out_types[i].dtype};
    TD_TRY(call.op->run(&call));
    *misses = call.misses;
    return TD_OK;
}

#include "core/pipeline/bind/step.h"

#include "core/op/convert.h"
#include "core/op/sizes.h"
#include "core/pipeline/bind/args.h"
#include "core/pipeline/bind/bare_integers.h"
#include "core/pipeline/bind/typing.h"

enum { FEW_INPUTS = 16 };

/* With the sanitizer, every test of an operator's values is a test of its `infer` too. */
#ifdef __SANITIZE_ADDRESS__
static const bool checks_types = true;
#else
static const bool checks_types = false;
#endif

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

static td_phrase form_text(const td_input_spec *spec) {
    if (spec->form) return td_phrase_of("%s", spec->form);
    if (spec->ranks == TD_RANK(0)) return td_phrase_of("a single value");
    if (spec->ranks == TD_RANK(1)) return td_phrase_of("a flat list");
    if (spec->ranks == (TD_RANK(0) | TD_RANK(1))) return td_phrase_of("a number or a flat list");
    int lowest = __builtin_ctz(spec->ranks);
    if (spec->ranks == TD_RANKS_FROM(lowest)) return td_phrase_of("of rank %d or more", lowest);
    td_phrase text = td_phrase_of("of rank %d", lowest);
    for (int rank = lowest + 1; rank <= TD_MAX_RANK; rank++)
        if (spec->ranks & TD_RANK(rank)) text = td_phrase_of("%s or %d", text.text, rank);
    return text;
}

static td_status check_rank(td_call *call, size_t input) {
    const td_input_spec *spec = td_op_input(call->op, input);
    int rank = call->in[input]->rank;
    if (!spec->ranks || rank == TD_UNKNOWN_RANK || spec->ranks & TD_RANK(rank)) return TD_OK;
    return td_fail_input(call, input, TD_ERR_SHAPE, "%s must be " TD_PLAIN ", but has rank %d",
                         td_op_input_name(call->op, input).text, form_text(spec).text, rank);
}

/* Steps that read the same constant share one index of it, which is kept with the reading. */
static td_status share_index(td_call *call, size_t input, td_reading *reading) {
    call->index = reading->index;
    if (!call->index) TD_TRY(build_index(call, input));
    reading->index = call->index;
    return TD_OK;
}

static td_status bind_inputs(td_step *step, const td_match *match) {
    td_call *call = &step->call;
    TD_NEW(td_reading *, readings, match->input_count, call->arena, call->err);
    TD_NEW(const td_tensor *, in, match->input_count, call->arena, call->err);
    TD_NEW(size_t, slots, match->input_count, call->arena, call->err);
    call->in = in;
    step->slots = slots;
    step->constant = true;
    TD_TRY(td_type_inputs(call->op, match, readings, call->arena, call->err));
    for (size_t i = 0; i < match->input_count; i++) {
        if (!readings[i]) continue;
        in[i] = &readings[i]->tensor;
        slots[i] = match->inputs[i]->slot;
        if (td_is_type(in[i]))
            step->constant = false;
        else if (td_op_input(call->op, i)->flags & TD_IN_INDEXED)
            TD_TRY(share_index(call, i, readings[i]));
    }
    return TD_OK;
}

static bool has_result_dtype(const td_arg_spec *spec) {
    return spec->type == TD_ARG_RESULT || spec->type == TD_ARG_RESULTS;
}

/* Reads an arg that is given. If it is an element or a result, it takes the dtype that out[0] has by now. */
static td_status read_arg(const td_call *call, const td_arg_spec *spec, td_value *value, td_arg *arg) {
    td_dtype dtype = call->out->dtype;
    bool null_is_nan = (has_result_dtype(spec) || spec->type == TD_ARG_ELEMENT) && td_dtype_in(dtype, TD_ANY_FLOAT);
    if (td_value_is_null(value) && spec->presence == TD_ARG_OPTIONAL && !null_is_nan) {
        arg->given = false;
        return TD_OK;
    }
    return td_arg_read(spec, value, dtype, arg, call->arena, call->err);
}

static td_status bind_args_before_infer(const td_call *call, const td_match *match, td_arg *args) {
    for (size_t i = 0, count = td_op_arg_count(call->op); i < count; i++) {
        const td_arg_spec *spec = &call->op->args[i];
        td_value *value = match->args[i];
        args[i] = (td_arg){.integer = spec->fallback};
        if (!value) continue;
        args[i].given = true;
        args[i].place = &value->place;
        if (!has_result_dtype(spec)) TD_TRY(read_arg(call, spec, value, &args[i]));
    }
    return TD_OK;
}

static td_status bind_args_after_infer(const td_call *call, const td_match *match, td_arg *args) {
    for (size_t i = 0, count = td_op_arg_count(call->op); i < count; i++) {
        const td_arg_spec *spec = &call->op->args[i];
        if (match->args[i] && has_result_dtype(spec)) TD_TRY(read_arg(call, spec, match->args[i], &args[i]));
    }
    return TD_OK;
}

/* An initializer leaves zeros in the sizes that it does not name. Those are not claims, and to claim less than is
 * known is always safe, so every reader of a type sees TD_UNKNOWN_SIZE in their place. */
static void mark_unknown_sizes(td_tensor *type) {
    for (int axis = 0; axis < TD_MAX_RANK; axis++)
        if (type->shape[axis] == 0) type->shape[axis] = TD_UNKNOWN_SIZE;
    if (type->ragged && type->batch == 0) type->batch = TD_UNKNOWN_SIZE;
}

static td_status infer_outputs(td_call *call) {
    for (size_t i = 0; i < call->input_count; i++)
        if (call->in[i]) TD_TRY(check_rank(call, i));
    if (call->op->infer) TD_TRY(call->op->infer(call));
    for (size_t i = 0; i < call->output_count; i++) mark_unknown_sizes(&call->out[i]);
    return TD_OK;
}

static td_status bind_matched(td_step *step, const td_op *op, const td_given *given, const td_match *match,
                              td_arena *arena, td_error *err) {
    TD_NEW(td_arg, args, td_op_arg_count(op), arena, err);
    TD_NEW(td_tensor, types, td_op_output_count(op), arena, err);
    *step = (td_step){.call = {.op = op,
                               .input_count = match->input_count,
                               .args = args,
                               .out = types,
                               .output_count = given->output_count,
                               .place = given->place,
                               .input_places = match->places,
                               .arena = arena,
                               .err = err}};
    td_call *call = &step->call;
    TD_TRY(bind_inputs(step, match));
    const td_tensor *first = call->in[0];
    if (first) types[0] = td_type_of(first);
    TD_TRY(bind_args_before_infer(call, match, args));
    TD_TRY(infer_outputs(call));
    return bind_args_after_infer(call, match, args);
}

/* An operator that cannot take these values as floats gets no twin: their sender can only have meant integers. */
static td_status bind_twin(td_step *step, const td_given *given, const td_match *match) {
    const td_call *call = &step->call;
    td_match twin_match;
    TD_TRY(td_match_twin(call, match, &twin_match));
    if (!twin_match.inputs) return TD_OK;
    TD_NEW(td_step, twin, 1, call->arena, call->err);
    td_status status = bind_matched(twin, call->op, given, &twin_match, call->arena, call->err);
    if (status != TD_OK) return td_is_refusal(status) ? TD_OK : status;
    step->twin = twin;
    step->needs_twin_check = td_may_be_untrue(call, &twin->call, match->inputs);
    return TD_OK;
}

td_status td_step_bind(td_step *step, const td_op *op, const td_given *given, td_arena *arena, td_error *err) {
    td_match match;
    TD_TRY(td_match_given(&match, op, given, arena, err));
    TD_TRY(bind_matched(step, op, given, &match, arena, err));
    bool is_alone = !given->place; /* so no later step reads its outputs */
    return is_alone && op->arithmetic == TD_ALWAYS_TRUE ? TD_OK : bind_twin(step, given, &match);
}

static td_status charge_input(td_call *call, const td_tensor *input) {
    TD_TRY(td_call_charge_bytes(call, td_tensor_bytes(input)));
    if (input->ragged) TD_TRY(td_call_charge_bytes(call, (uint64_t)input->batch * sizeof *input->offsets));
    if (input->dtype == TD_STRING) {
        uint64_t text = td_text_bytes(input);
        TD_TRY(td_call_charge_bytes(call, text));
        TD_TRY(td_call_charge(call, text, call->op->text_cost));
    }
    return td_call_charge_elements(call, td_tensor_count(input));
}

static td_status admit_input(td_call *call, size_t input, bool is_constant) {
    const td_input_spec *spec = td_op_input(call->op, input);
    if (!(spec->flags & (TD_IN_TABLE | TD_IN_INDEXED))) TD_TRY(charge_input(call, call->in[input]));
    if (is_constant) return TD_OK; /* binding has indexed it and checked its rank */
    if (spec->flags & TD_IN_INDEXED && !call->index) TD_TRY(build_index(call, input));
    return spec->ranks ? check_rank(call, input) : TD_OK;
}

static td_status check_types(const td_call *call, const td_tensor *types, td_dtype first_dtype) {
    for (size_t i = 0; i < call->output_count; i++) {
        td_tensor type = types[i];
        if (i == 0) type.dtype = first_dtype;
        if (!td_has_type(&call->out[i], &type))
            return td_fail(call->err, TD_ERR_INTERNAL, NULL, "%s of %s has shape %s, which is not what infer gave",
                           call->op->outputs[i].name, call->op->name, td_shape_text(&call->out[i]).text);
    }
    return TD_OK;
}

/* Field by field: GCC clears a whole tensor with `rep stos`, whose start costs more than a small step's arithmetic. */
static void start_output(td_tensor *out, td_dtype dtype) {
    out->dtype = dtype;
    out->rank = 0;
    memset(out->shape, 0, sizeof out->shape);
    out->ragged = out->gives_rank = false;
    out->batch = 0;
    out->offsets = NULL;
    out->data = NULL;
}

td_status td_step_call(const td_step *step, td_tensor *slots, td_tensor *out, uint64_t *misses, td_arena *arena,
                       td_error *err) {
    return td_step_call_as(step, step->call.out->dtype, NULL, slots, out, misses, arena, err);
}

static td_status check_with_twin(td_call *call, const td_step *twin) {
    if (!td_may_be_untrue(call, &twin->call, NULL)) return TD_OK;
    TD_NEW(td_tensor, inputs, call->input_count, call->arena, call->err);
    for (size_t i = 0; i < call->input_count; i++)
        if (call->in[i]) TD_TRY(td_call_convert(call, i, twin->call.in[i]->dtype, &inputs[i]));
    td_tensor outputs[TD_MAX_OUTPUTS];
    TD_TRY(td_step_call(twin, inputs, outputs, &(uint64_t){0}, call->arena, call->err));
    return td_check_against_twin(call, outputs);
}

td_status td_step_call_as(const td_step *step, td_dtype dtype, const td_join *join, td_tensor *slots, td_tensor *out,
                          uint64_t *misses, td_arena *arena, td_error *err) {
    td_call call = step->call;
    const td_tensor *few[FEW_INPUTS], **in = few;
    if (call.input_count > FEW_INPUTS) in = td_arena_alloc(arena, call.input_count, sizeof(const td_tensor *), err);
    if (!in) return td_failure(err);
    call.in = in;
    call.out = out;
    call.arena = arena;
    call.err = err;
    for (size_t i = 0; i < call.input_count; i++) {
        bool reads_slot = td_step_reads_slot(step, i);
        in[i] = reads_slot ? &slots[step->slots[i]] : step->call.in[i];
        if (in[i]) TD_TRY(admit_input(&call, i, !reads_slot));
    }
    for (size_t i = 0, count = td_op_output_count(call.op); i < count; i++)
        start_output(&out[i], i == 0 ? dtype : step->call.out[i].dtype);
    TD_TRY(join ? call.op->run_joined(&call, join) : call.op->run(&call));
    if (step->needs_twin_check) TD_TRY(check_with_twin(&call, step->twin));
    *misses = call.misses;
    return checks_types ? check_types(&call, step->call.out, dtype) : TD_OK;
}

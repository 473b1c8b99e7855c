#include "tests/support/trial.h"

#include "core/io/json/tensor_read.h"
#include "core/tensor/ragged.h"

static void *copy_of(td_call *call, const void *bytes, size_t size) {
    void *copy = td_arena_alloc(call->arena, size, 1, call->err);
    return copy && size ? memcpy(copy, bytes, size) : copy;
}

static td_status copy_run(td_call *call) {
    const td_tensor *x = call->in[0];
    td_tensor *out = call->out;
    *out = *x;
    out->data = copy_of(call, x->data, td_tensor_bytes(x));
    if (!out->data) return td_failure(call->err);
    if (x->ragged) {
        out->offsets = copy_of(call, x->offsets, ((size_t)x->batch + 1) * sizeof *x->offsets);
        if (!out->offsets) return td_failure(call->err);
    }
    td_string *strings = out->data;
    for (size_t i = 0; x->dtype == TD_STRING && i < td_tensor_count(x); i++) {
        strings[i].bytes = copy_of(call, strings[i].bytes, strings[i].size);
        if (!strings[i].bytes) return td_failure(call->err);
    }
    return TD_OK;
}

const td_op trial_copy = {
    .name = "TrialCopy",
    .inputs = (const td_input_spec[]){{"x", "", TD_ANY, TD_IN_RAGGED}, {0}},
    .outputs = (const td_output_spec[]){{"output", ""}, {0}},
    .run = copy_run,
};

void scribble_on_cache(td_memory *memory, int byte) {
    td_arena arena = td_arena_make(memory, SIZE_MAX);
    td_error err;
    for (size_t i = 0; i < TD_SIZE_CLASSES; i++)
        while (memory->cached[i]) { /* an allocation of just its size takes it out of the cache */
            size_t size = memory->cached[i]->mapped - sizeof(td_block);
            void *bytes = td_arena_alloc(&arena, size, 1, &err);
            assert_non_null(bytes);
            memset(bytes, byte, size);
        }
    td_arena_release(&arena);
}

static td_status scribble_run(td_call *call) {
    scribble_on_cache(call->arena->memory, 0xA5);
    return td_call_alloc(call, call->out);
}

const td_op trial_scribble = {
    .name = "TrialScribble",
    .inputs = (const td_input_spec[]){{"x", "", TD_ANY, TD_IN_OPTIONAL}, {0}},
    .outputs = (const td_output_spec[]){{"output", ""}, {0}},
    .run = scribble_run,
};

static void *zeroed(td_arena *arena, size_t count, size_t item_size) {
    td_error err;
    void *bytes = td_arena_zeroed(arena, count, item_size, &err);
    assert_non_null(bytes);
    return bytes;
}

trial_pipeline trial_start(td_arena *arena, size_t most_steps) {
    return (trial_pipeline){.arena = arena, .steps = zeroed(arena, most_steps + 1, sizeof(td_step_source))};
}

static td_reference new_name(trial_pipeline *trial) {
    td_phrase name = td_phrase_of("v%zu", trial->value_count++);
    size_t size = strlen(name.text);
    return (td_reference){.name = {memcpy(zeroed(trial->arena, size, 1), name.text, size), size}};
}

td_reference trial_variable(trial_pipeline *trial, const td_tensor *tensor) {
    assert_true(trial->variable_count < TRIAL_MAX_INPUTS);
    td_reference name = new_name(trial);
    trial->tensors[trial->variable_count] = *tensor;
    trial->variables[trial->variable_count++] =
        (td_value){.name = name.name, .tensor = td_type(tensor->dtype, tensor->rank, tensor->ragged)};
    return name;
}

const td_reference *trial_step(trial_pipeline *trial, const td_op *op, const td_reference *inputs, size_t input_count,
                               td_values args) {
    size_t known = 0;
    while (trial->ops[known] && trial->ops[known] != op) known++;
    assert_true(known < TRIAL_MAX_OPS);
    trial->ops[known] = op;

    size_t output_count = td_op_output_count(op);
    td_reference *names = zeroed(trial->arena, input_count + output_count, sizeof *names);
    td_reference *outputs = names + input_count;
    for (size_t i = 0; i < input_count; i++) names[i] = inputs[i];
    for (size_t i = 0; i < output_count; i++) outputs[i] = new_name(trial);
    trial->steps[trial->step_count++] =
        (td_step_source){td_str(op->name), {names, input_count}, {outputs, output_count}, args};
    return outputs;
}

td_status trial_compile(trial_pipeline *trial, td_references outputs, td_pipeline *pipeline, td_error *err) {
    trial_step(trial, &trial_scribble, NULL, 0, (td_values){0});
    td_pipeline_source source = {.variables = {trial->variables, trial->variable_count},
                                 .steps = trial->steps,
                                 .step_count = trial->step_count,
                                 .outputs = outputs,
                                 .own_ops = trial->ops,
                                 .row_wise = trial->row_wise};
    return td_pipeline_compile(pipeline, &source, trial->arena, err);
}

td_values values_from_json(td_string object, td_arena *arena) {
    static td_error err; /* a bare value keeps its cursor, which points here */
    td_buffer values = {0};
    td_json json = td_json_open(object, arena, &err);
    if (object.bytes && td_json_object(&json, NULL, td_json_append_value, &values) != TD_OK)
        fail_msg("%s", td_error_message(&err).text);
    return td_values_in(&values);
}

bool same_tensor(const td_tensor *a, const td_tensor *b) {
    if (a->dtype != b->dtype || a->ragged != b->ragged || !td_same_shape(a, b)) return false;
    if (a->ragged && !td_same_lengths(a, b)) return false;
    if (a->dtype != TD_STRING) return memcmp(a->data, b->data, td_tensor_bytes(a)) == 0;
    const td_string *left = a->data, *right = b->data;
    for (size_t i = 0; i < td_tensor_count(a); i++)
        if (!td_string_equal(left[i], right[i])) return false;
    return true;
}

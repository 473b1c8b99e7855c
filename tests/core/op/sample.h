/* Calls of any operator, made from the example in its descriptor: as it is, large, empty and ragged. */
#pragma once

#include "core/io/json/tensor_read.h"
#include "core/memory/buffer.h"
#include "tests/support/trial.h"

enum { REPEATS = 20000, LARGE_BYTES = 16 << 10 };

/* Most examples grow by repeating the rows of some inputs. For an operator whose example does not, give a body here,
 * in which # stands for a number, and <text> for that many copies of the text, with commas between. */
static const struct {
    const char *op, *body;
} templates[] = {
    {"Expand", "{\"inputs\":{\"x\":[[1],[2]],\"shape\":[2,#]}}"},
    {"TreeEnsemble", "{\"inputs\":{\"x\":{\"dtype\":\"float32\",\"shape\":[#,2],\"data\":[<0.5,7>]},\"roots\":[0],"
                     "\"targets\":[0],\"features\":[1,-1,-1],\"thresholds\":[1.5,0,0],\"flags\":[0,0,0],"
                     "\"children\":[[1,2],[0,0],[1,1]],\"values\":[[-1.0],[0.25]],\"base\":[0.5]}}"},
    {"GivenTensorFill", "{\"args\":{\"shape\":[#],\"values\":[<1.5>]}}"},
    {"GivenTensorIntFill", "{\"args\":{\"shape\":[#],\"values\":[<7>]}}"},
    {"GivenTensorInt16Fill", "{\"args\":{\"shape\":[#],\"values\":[<7>]}}"},
    {"GivenTensorInt64Fill", "{\"args\":{\"shape\":[#],\"values\":[<7>]}}"},
    {"GivenTensorDoubleFill", "{\"args\":{\"shape\":[#],\"values\":[<1.5>]}}"},
    {"GivenTensorBoolFill", "{\"args\":{\"shape\":[#],\"values\":[<true>]}}"},
    {"GivenTensorStringFill", "{\"args\":{\"shape\":[#],\"values\":[<\"ab\">]}}"},
};

/* For an operator whose own example works across rows, a body that does not. */
static const struct {
    const char *op, *body;
} row_wise_examples[] = {
    {"Transpose", "{\"args\":{\"axes\":[0,2,1]},\"inputs\":{\"x\":[[[1,2],[3,4]],[[5,6],[7,8]]]}}"},
    {"Expand", "{\"inputs\":{\"x\":[[1],[2]],\"shape\":[1,3]}}"},
    {"Shape", "{\"args\":{\"start\":1},\"inputs\":{\"x\":[[1,2,3],[4,5,6]]}}"},
    {"Reshape", "{\"inputs\":{\"x\":[[1,2,3,4],[5,6,7,8]],\"shape\":[-1,2]}}"},
    {"SequencePad", "{\"args\":{\"max_length\":2},\"inputs\":{\"x\":[[1,2,3],[],[4]]}}"},
};

typedef struct {
    const td_op *op;
    td_tensor inputs[TRIAL_MAX_INPUTS]; /* in declared order; one that is omitted has no data */
    size_t input_count;
    td_string args; /* JSON, read anew for each run, since a value keeps what an arena has read from it */
} sample;

static td_memory memory;
static td_arena fixtures; /* samples, and the results that others are compared with */
static td_error err;

static void must(td_status status) {
    if (status != TD_OK) fail_msg("%s", td_error_message(&err).text);
}

static td_string member_of(td_string object, const char *key) {
    td_string member;
    must(td_json_look_ahead(td_json_open(object, &fixtures, &err), key, &member));
    return member;
}

/* Binding gives the bare inputs their dtypes. */
static sample sample_from(const td_op *op, td_string body) {
    sample s = {.op = op, .args = member_of(body, "args")};
    td_values inputs = values_from_json(member_of(body, "inputs"), &fixtures);
    td_values args = values_from_json(s.args, &fixtures);
    td_given_input named[TRIAL_MAX_INPUTS];
    assert_true(inputs.count <= TRIAL_MAX_INPUTS);
    for (size_t i = 0; i < inputs.count; i++) named[i] = (td_given_input){inputs.items[i].name, &inputs.items[i]};
    td_given given = {named, inputs.count, args, td_op_output_count(op)};
    td_match match;
    td_step step;
    must(td_match_given(&match, op, &given, &fixtures, &err));
    must(td_step_bind(&step, op, &given, &fixtures, &err));
    s.input_count = match.input_count;
    assert_true(s.input_count <= TRIAL_MAX_INPUTS);
    for (size_t i = 0; i < s.input_count; i++)
        if (step.call.in[i] && !match.given_as_arg[i]) s.inputs[i] = *step.call.in[i];
    return s;
}

static sample example_of(const td_op *op) {
    return sample_from(op, td_str(op->example));
}

static sample row_wise_example_of(const td_op *op) {
    for (size_t i = 0; i < COUNT(row_wise_examples); i++)
        if (strcmp(row_wise_examples[i].op, op->name) == 0) return sample_from(op, td_str(row_wise_examples[i].body));
    return example_of(op);
}

/* The inputs that are not omitted, by name. */
static td_values inputs_of(const sample *s, td_value values[TRIAL_MAX_INPUTS]) {
    static const char *const numbered[TRIAL_MAX_INPUTS] = {"x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7"};
    size_t count = 0;
    for (size_t i = 0; i < s->input_count; i++) {
        const char *name = td_op_is_variadic(s->op) ? numbered[i] : s->op->inputs[i].name;
        if (s->inputs[i].data) values[count++] = (td_value){.name = td_str(name), .tensor = s->inputs[i]};
    }
    return (td_values){values, count};
}

static td_status run_alone(const sample *s, td_values *outputs, td_arena *arena) {
    td_value inputs[TRIAL_MAX_INPUTS];
    return td_run_op(s->op, inputs_of(s, inputs), values_from_json(s->args, &fixtures), outputs, arena, &err);
}

/* The rows of `x`, or its sequences if it is ragged, `times` over. A scalar stays as it is. */
static td_tensor repeated(const td_tensor *x, int64_t times) {
    td_tensor result = *x;
    if (!x->data || x->rank == 0) return result;
    result.shape[0] *= times;
    must(td_tensor_alloc(&result, &fixtures, &err));
    size_t size = td_tensor_bytes(x);
    for (int64_t i = 0; i < times; i++) memcpy((char *)result.data + (size_t)i * size, x->data, size);
    if (!x->ragged) return result;

    result.batch *= times;
    int64_t *offsets = td_arena_zeroed(&fixtures, (size_t)result.batch + 1, sizeof *offsets, &err);
    assert_non_null(offsets);
    for (int64_t i = 0; i < result.batch; i++) offsets[i + 1] = offsets[i] + td_sequence_length(x, i % x->batch);
    result.offsets = offsets;
    return result;
}

/* `chosen` has a bit for each input to repeat. */
static sample with_repeats(sample s, unsigned chosen, int64_t times) {
    for (size_t i = 0; i < s.input_count; i++)
        if (chosen >> i & 1) s.inputs[i] = repeated(&s.inputs[i], times);
    return s;
}

/* False if the operator refuses the sample. */
static bool measure_outputs(const sample *s, size_t *bytes) {
    td_arena arena = td_arena_make(&memory, SIZE_MAX);
    td_values outputs = {0};
    bool accepted = run_alone(s, &outputs, &arena) == TD_OK;
    *bytes = 0;
    for (size_t i = 0; i < outputs.count; i++) *bytes += td_tensor_bytes(&outputs.items[i].tensor);
    td_arena_release(&arena);
    return accepted;
}

/* The inputs that hold the rows: the first set whose repeating makes the outputs grow in step. For an operator whose
 * outputs never do, such as Shape, the first set that it accepts repeated. */
static unsigned choose_repeated_inputs(const sample *example) {
    size_t once, twice;
    if (!measure_outputs(example, &once)) fail_msg("its example fails: %s", td_error_message(&err).text);
    unsigned accepted = 0;
    for (unsigned chosen = (1U << example->input_count) - 1; chosen > 0; chosen--) {
        sample doubled = with_repeats(*example, chosen, 2);
        if (!measure_outputs(&doubled, &twice) || twice > 2 * once) continue;
        if (twice > once) return chosen;
        if (!accepted) accepted = chosen;
    }
    return accepted;
}

static td_string expand_template(const char *body, int64_t times) {
    td_buffer text = {0};
    td_phrase number = td_phrase_of("%lld", (long long)times);
    for (const char *at = body; *at; at++) {
        if (*at == '#') {
            must(td_buffer_append(&text, number.text, strlen(number.text), &fixtures, &err));
        } else if (*at == '<') {
            const char *item = at + 1;
            at = strchr(item, '>');
            for (int64_t i = 0; i < times; i++) {
                if (i > 0) must(td_buffer_append(&text, ",", 1, &fixtures, &err));
                must(td_buffer_append(&text, item, (size_t)(at - item), &fixtures, &err));
            }
        } else {
            must(td_buffer_append(&text, at, 1, &fixtures, &err));
        }
    }
    return td_buffer_text(&text);
}

/* The example, `times` over; empty if that is 0. */
static sample scaled(const td_op *op, int64_t times) {
    for (size_t i = 0; i < COUNT(templates); i++)
        if (strcmp(templates[i].op, op->name) == 0) return sample_from(op, expand_template(templates[i].body, times));
    sample example = example_of(op);
    return with_repeats(example, choose_repeated_inputs(&example), times);
}

/* Has an input or outputs too large to share a block with other allocations. */
static sample large_sample(const td_op *op) {
    sample s = scaled(op, REPEATS);
    size_t bytes;
    if (!measure_outputs(&s, &bytes))
        fail_msg("its example fails when repeated: %s; add a template to %s", td_error_message(&err).text, __FILE__);
    for (size_t i = 0; i < s.input_count; i++)
        if (s.inputs[i].data) bytes += td_tensor_bytes(&s.inputs[i]);
    if (bytes < LARGE_BYTES) fail_msg("its example does not grow when repeated; add a template to %s", __FILE__);
    return s;
}

/* Splits the rows of a dense tensor into sequences of 0, 1, 2, 0, 1, 2, ... rows. False if it has no rows to split. */
static bool make_ragged(td_tensor *x) {
    if (!x->data || x->ragged || x->rank == 0) return false;
    int64_t rows = x->shape[0], batch = 0;
    int64_t *offsets = td_arena_zeroed(&fixtures, (size_t)rows + 3, sizeof *offsets, &err);
    assert_non_null(offsets);
    for (; offsets[batch] < rows; batch++) {
        int64_t end = offsets[batch] + batch % 3;
        offsets[batch + 1] = end < rows ? end : rows;
    }
    x->ragged = true;
    x->batch = batch;
    x->offsets = offsets;
    return true;
}

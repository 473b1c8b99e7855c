#include "core/stored/steps.h"

#include "core/io/json/tensor_read.h"

static const td_place steps_place = {.key = {"steps", 5}}, outputs_place = {.key = {"outputs", 7}};

static td_status append_name(td_json *json, const td_place *place, void *references) {
    td_reference reference = {.place = *place};
    if (td_json_peek(json) != '"')
        return td_json_fail_type(json, place, "a value's name (a literal goes in args, inputs or constants)");
    TD_TRY(td_json_string(json, place, &reference.name));
    return td_buffer_append(references, &reference, sizeof reference, json->arena, json->err);
}

static td_status append_name_or_null(td_json *json, const td_place *place, void *references) {
    if (td_json_peek(json) != 'n') return append_name(json, place, references);
    TD_TRY(td_json_skip(json, NULL));
    return td_buffer_append(references, &(td_reference){.place = *place}, sizeof(td_reference), json->arena, json->err);
}

static td_references references_in(const td_buffer *buffer) {
    return (td_references){(const td_reference *)buffer->bytes, buffer->size / sizeof(td_reference)};
}

enum { OP, INPUTS, ARGS, OUTPUTS, DESCRIPTION };

typedef struct {
    unsigned seen;
    td_string op, written_args;
    td_buffer inputs, args, outputs;
} step_object;

static td_status read_args(td_json *json, const td_place *place, step_object *step) {
    const char *start = json->at;
    TD_TRY(td_json_object(json, place, td_json_append_value, &step->args));
    step->written_args = td_span(start, json->at);
    return TD_OK;
}

static td_status visit_step_member(td_json *json, const td_place *place, void *context) {
    static const char *const keys[] = {"op", "inputs", "args", "outputs", "description", NULL};
    step_object *step = context;
    int key;
    td_string description;
    TD_TRY(td_json_key(place, keys, &step->seen, &key, json->err));
    if (key == OP) return td_json_string(json, place, &step->op);
    if (key == DESCRIPTION) return td_json_string(json, place, &description);
    if (key != OUTPUTS && td_json_peek(json) == 'n') return td_json_skip(json, NULL);
    TD_NEW(td_place, lasting, 1, json->arena, json->err);
    *lasting = *place;
    if (key == ARGS) return read_args(json, lasting, step);
    if (key == OUTPUTS) return td_json_array(json, lasting, append_name, &step->outputs);
    if (td_json_peek(json) == '{') return td_json_object(json, lasting, append_name_or_null, &step->inputs);
    return td_json_array(json, lasting, append_name_or_null, &step->inputs);
}

static td_status append_step(td_json *json, const td_place *place, void *steps) {
    if (place->index == TD_MAX_STEPS)
        return td_fail(json->err, TD_ERR_TOO_LARGE, place, "a pipeline has at most %d steps", TD_MAX_STEPS);
    TD_NEW(td_place, lasting, 1, json->arena, json->err);
    *lasting = *place;
    step_object object = {0};
    TD_TRY(td_json_object(json, lasting, visit_step_member, &object));
    if (!object.op.bytes) return td_fail(json->err, TD_ERR_ARG, place, "%s has no \"op\"", td_place_text(place).text);
    td_step_source step = {object.op,
                           references_in(&object.inputs),
                           references_in(&object.outputs),
                           td_values_in(&object.args),
                           lasting,
                           object.written_args};
    return td_buffer_append(steps, &step, sizeof step, json->arena, json->err);
}

td_status td_json_read_steps(td_json *json, td_pipeline_source *source) {
    td_buffer steps = {0};
    TD_TRY(td_json_array(json, &steps_place, append_step, &steps));
    source->steps = (const td_step_source *)steps.bytes;
    source->step_count = steps.size / sizeof(td_step_source);
    return TD_OK;
}

td_status td_json_read_outputs(td_json *json, td_pipeline_source *source) {
    td_buffer outputs = {0};
    TD_TRY(td_json_peek(json) == '{' ? td_json_object(json, &outputs_place, append_name, &outputs)
                                     : td_json_array(json, &outputs_place, append_name, &outputs));
    source->outputs = references_in(&outputs);
    return TD_OK;
}

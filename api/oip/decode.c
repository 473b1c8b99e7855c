#include "api/oip/infer.h"

#include "api/oip/base64.h"
#include "core/base/names.h"
#include "core/io/binary/npy.h"
#include "core/io/flat.h"
#include "core/job/mixed_body.h"
#include "core/job/selection.h"

#include <inttypes.h>

typedef struct {
    td_job *job;
    td_infer_options *options;
    td_string binary; /* not yet taken by a tensor */
    td_string last_binary_input;
} decoder;

static td_status visit_unless_null(td_json *json, const td_place *place, td_json_visit *visit, void *context) {
    return td_json_peek(json) == 'n' ? td_json_skip(json, NULL) : td_json_object(json, place, visit, context);
}

bool td_is_protocol_parameter(td_string name) {
    static const char *const reserved[] = {"sequence_id",    "sequence_start",   "sequence_end",       "priority",
                                           "timeout",        "headers",          "content_type",       "binary_data",
                                           "classification", "binary_data_size", "binary_data_output", NULL};
    return td_name_index(name, reserved) >= 0 || td_starts_with(name, "triton_") ||
           td_starts_with(name, "shared_memory_");
}

/* Other content types say only how a Python server would hold the values. */
static td_status read_content_type(td_json *json, bool *is_base64) {
    td_string text;
    TD_TRY(td_json_skip(json, &text));
    *is_base64 = td_string_is(text, "\"base64\"");
    return TD_OK;
}

static td_status visit_parameter(td_json *json, const td_place *place, void *context) {
    decoder *d = context;
    td_job *job = d->job;
    if (td_string_is(place->key, "binary_data_output")) return td_json_bool(json, place, &d->options->binary_output);
    if (td_string_is(place->key, "content_type")) {
        bool is_base64;
        TD_TRY(read_content_type(json, &is_base64));
        if (!is_base64) return TD_OK;
        return td_fail(json->err, TD_ERR_ARG, place, "base64 is a tensor's content_type; put it in its parameters");
    }
    if (td_is_protocol_parameter(place->key)) return td_json_skip(json, NULL);
    if (td_json_peek(json) != '"') return td_json_append_value(json, place, &job->args);
    td_string text; /* the protocol has no lists, so they come as text */
    TD_TRY(td_json_string(json, place, &text));
    return td_job_add_text_arg(job, place, text);
}

/* A tensor's parameter that is not ours is passed over, unless its sender would then misread the reply. */
static td_status skip_tensor_parameter(td_json *json, const td_place *place) {
    static const char *const nothing[] = {"0", "0.0", "false", "null", NULL};
    td_string value;
    TD_TRY(td_json_skip(json, &value));
    if (td_string_is(place->key, "classification") && td_name_index(value, nothing) < 0)
        return td_fail(json->err, TD_ERR_ARG, place,
                       "classification is %s, but that extension is not supported; leave it out to get the tensor",
                       td_excerpt(value).text);
    if (td_starts_with(place->key, "shared_memory_") && !td_string_is(value, "null"))
        return td_fail(json->err, TD_ERR_ARG, place,
                       "%s is given, but shared memory is not supported; tensors travel in the body",
                       td_excerpt(place->key).text);
    return TD_OK;
}

enum { NAME, DATATYPE, SHAPE, PARAMETERS, DATA };

typedef struct {
    unsigned seen;
    td_string name;
    td_dtype dtype;
    td_json_shape shape;
    td_literal data;
    bool has_data, is_binary, is_bare, has_nulls, is_base64;
    td_string times; /* NumPy's name for their dtype */
    uint64_t binary_size;
} input_object;

static td_status visit_input_parameter(td_json *json, const td_place *place, void *context) {
    input_object *input = context;
    if (td_string_is(place->key, "content_type")) return read_content_type(json, &input->is_base64);
    if (td_string_is(place->key, "nulls")) return td_json_bool(json, place, &input->has_nulls);
    if (td_string_is(place->key, "times")) return td_json_string(json, place, &input->times);
    if (!td_string_is(place->key, "binary_data_size")) return skip_tensor_parameter(json, place);
    if (input->is_binary) return td_fail(json->err, TD_ERR_ARG, place, "binary_data_size is given twice");
    input->is_binary = true;
    td_string text;
    TD_TRY(td_json_skip(json, &text));
    if (td_parse_digits(text, &input->binary_size)) return TD_OK;
    return td_fail(json->err, TD_ERR_ARG, place, "binary_data_size must be a count of bytes, not %s",
                   td_excerpt(text).text);
}

/* BARE is our addition, for clients that leave the dtype to the server, as /v1 lets them. */
static td_status read_datatype(td_json *json, const td_place *place, input_object *input) {
    td_string name;
    TD_TRY(td_json_string(json, place, &name));
    input->is_bare = td_string_is(name, "BARE");
    return input->is_bare ? TD_OK : td_dtype_parse(name, place, &input->dtype, json->err);
}

static td_status scan_data(td_json *json, const td_place *place, input_object *input) {
    input->has_data = td_json_peek(json) != 'n';
    return td_literal_scan(json, place, &input->data);
}

static td_status visit_input_member(td_json *json, const td_place *place, void *context) {
    static const char *const keys[] = {"name", "datatype", "shape", "parameters", "data", NULL};
    input_object *input = context;
    int key;
    TD_TRY(td_json_key(place, keys, &input->seen, &key, json->err));
    switch (key) {
    case NAME: return td_json_string(json, place, &input->name);
    case DATATYPE: return read_datatype(json, place, input);
    case SHAPE: return td_json_read_shape(json, place, 0, &input->shape);
    case PARAMETERS: return visit_unless_null(json, place, visit_input_parameter, input);
    default: return scan_data(json, place, input);
    }
}

/* Each is a 32-bit size and that many bytes. */
static td_status adopt_strings(td_job *job, td_value *value, td_string bytes) {
    td_tensor *tensor = &value->tensor;
    uint32_t size;
    if (td_tensor_size_if(tensor, sizeof size) > bytes.size)
        return td_fail(job->err, TD_ERR_MALFORMED, &value->place, "%zu bytes are too few for the strings of shape %s",
                       bytes.size, td_shape_text(tensor).text);
    TD_TRY(td_tensor_alloc(tensor, job->arena, job->err));
    for (size_t i = 0, count = td_tensor_count(tensor); i < count; i++) {
        if (bytes.size >= sizeof size) memcpy(&size, bytes.bytes, sizeof size);
        if (bytes.size < sizeof size || size > bytes.size - sizeof size)
            return td_fail(job->err, TD_ERR_MALFORMED, &value->place, "string %zu runs past binary_data_size", i);
        ((td_string *)tensor->data)[i] = (td_string){bytes.bytes + sizeof size, size};
        bytes = (td_string){bytes.bytes + sizeof size + size, bytes.size - sizeof size - size};
    }
    if (!bytes.size) return TD_OK;
    return td_fail(job->err, TD_ERR_MALFORMED, &value->place, "%zu bytes are left over after the strings of shape %s",
                   bytes.size, td_shape_text(tensor).text);
}

static td_status adopt_binary(decoder *d, const input_object *input, td_value *value) {
    td_job *job = d->job;
    if (input->binary_size > d->binary.size)
        return td_fail(job->err, TD_ERR_MALFORMED, &value->place,
                       "binary_data_size is %" PRIu64
                       ", but only %zu bytes are left after the JSON, whose size is in %s",
                       input->binary_size, d->binary.size, td_header_names[TD_HEADER_INFERENCE_LENGTH]);
    td_string bytes = {d->binary.bytes, input->binary_size};
    d->binary = (td_string){bytes.bytes + bytes.size, d->binary.size - bytes.size};
    d->last_binary_input = input->name;
    TD_TRY(td_value_set_shape(value, input->shape.extents, input->shape.rank, job->err));
    value->tensor.dtype = input->dtype;
    if (input->dtype == TD_STRING) return adopt_strings(job, value, bytes);
    return td_adopt_bytes(&value->tensor, bytes, "it", &value->place, job->arena, job->err);
}

/* A byte for each element follows the tensor's own. */
static td_status adopt_nulls(decoder *d, td_value *value) {
    td_tensor nulls = value->tensor;
    nulls.dtype = TD_BOOL;
    size_t count = td_tensor_count(&nulls);
    td_string bytes = {d->binary.bytes, count < d->binary.size ? count : d->binary.size};
    TD_TRY(td_adopt_bytes(&nulls, bytes, "the mask of nulls", &value->place, d->job->arena, d->job->err));
    d->binary = (td_string){bytes.bytes + count, d->binary.size - count};
    value->nulls = nulls.data;
    return TD_OK;
}

static bool parse_times(td_string dtype, td_time_scale *times) {
    bool has_kind = td_starts_with(dtype, "M") || td_starts_with(dtype, "m");
    bool is_zoned = td_starts_with(dtype, "M") && dtype.bytes[dtype.size - 1] == 'Z';
    if (!has_kind || !td_npy_parse_times((td_string){dtype.bytes + 1, dtype.size - 1 - is_zoned}, *dtype.bytes, times))
        return false;
    times->is_zoned = is_zoned;
    return true;
}

/* Our additions, for what a column of a table has and the protocol's tensors lack. */
static td_status read_nulls_and_times(decoder *d, const input_object *input, td_value *value) {
    td_error *err = d->job->err;
    if (!input->is_binary || !d->job->inputs.stored || td_without_ragged_suffix(input->name).size != input->name.size)
        return td_fail(err, TD_ERR_ARG, &value->place, "nulls and times are only for a pipeline's binary values");
    if (input->times.bytes && (input->dtype != TD_INT64 || !parse_times(input->times, &value->times)))
        return td_fail(err, TD_ERR_ARG, &value->place, "times must be such as M8[ms] or m8[s], on INT64, not %s",
                       td_quote(input->times).text);
    return input->has_nulls ? adopt_nulls(d, value) : TD_OK;
}

static td_status read_data(const td_json *json, decoder *d, const input_object *input, td_value *value) {
    if (input->is_binary) TD_TRY(adopt_binary(d, input, value));
    if (input->has_nulls || input->times.bytes) return read_nulls_and_times(d, input, value);
    if (input->is_binary) return TD_OK;

    TD_NEW(td_literal, data, 1, json->arena, json->err);
    *data = input->data;
    TD_TRY(td_value_from_members(value, data, td_json_has_key(input->seen, SHAPE) ? &input->shape : NULL, json->arena,
                                 json->err));
    if (input->is_bare) return TD_OK;
    if (d->job->inputs.stored) return td_value_declare_unless_gaps(value, input->dtype, json->arena, json->err);
    return td_value_declare(value, input->dtype, json->arena, json->err);
}

static td_status read_input(td_json *json, const td_place *place, decoder *d) {
    input_object input = {0};
    TD_TRY(td_json_object(json, place, visit_input_member, &input));
    if (!td_json_has_key(input.seen, NAME) || !td_json_has_key(input.seen, DATATYPE) ||
        !td_json_has_key(input.seen, input.is_bare ? DATA : SHAPE))
        return td_fail(json->err, TD_ERR_ARG, place, "%s needs a name, a datatype and a shape",
                       td_place_text(place).text);
    if (input.is_bare && input.is_binary) return td_fail(json->err, TD_ERR_ARG, place, "binary data needs a datatype");
    if (input.has_data == input.is_binary)
        return td_fail(json->err, TD_ERR_ARG, place, "it needs either data or binary_data_size%s",
                       input.has_data ? ", not both" : "");
    td_value *value = td_inputs_add(&d->job->inputs, input.name);
    if (!value) return td_failure(json->err);
    value->place = *place;
    TD_TRY(read_data(json, d, &input, value));
    return input.is_base64 ? td_decode_base64(value, json->arena, json->err) : TD_OK;
}

static td_status visit_input(td_json *json, const td_place *place, void *context) {
    td_json start = *json;
    td_status status = read_input(json, place, context);
    if (!td_is_refusal(status)) return status;
    td_string name; /* it may come after the fault */
    start.err = &(td_error){0};
    if (td_json_look_ahead(start, "name", &name) != TD_OK || !name.bytes) return status;
    return td_error_prefix(json->err, "input %s: ", td_excerpt(name).text);
}

typedef struct {
    unsigned seen;
    td_requested_output output;
} output_object;

static td_status visit_output_parameter(td_json *json, const td_place *place, void *context) {
    td_requested_output *output = context;
    if (td_string_is(place->key, "content_type")) return read_content_type(json, &output->is_base64);
    if (!td_string_is(place->key, "binary_data")) return skip_tensor_parameter(json, place);
    output->chooses_form = true;
    return td_json_bool(json, place, &output->binary);
}

static td_status visit_output_member(td_json *json, const td_place *place, void *context) {
    static const char *const keys[] = {"name", "parameters", NULL};
    output_object *object = context;
    int key;
    TD_TRY(td_json_key(place, keys, &object->seen, &key, json->err));
    if (key == 0) return td_json_string(json, place, &object->output.name);
    return visit_unless_null(json, place, visit_output_parameter, &object->output);
}

static td_status visit_output(td_json *json, const td_place *place, void *context) {
    output_object object = {.output.place = *place};
    TD_TRY(td_json_object(json, place, visit_output_member, &object));
    if (!object.output.name.bytes)
        return td_fail(json->err, TD_ERR_ARG, place, "%s has no name", td_place_text(place).text);
    return td_buffer_append(context, &object.output, sizeof object.output, json->arena, json->err);
}

typedef struct {
    decoder decoder;
    unsigned seen;
    td_string rest; /* our addition: a pipeline's other inputs, as a JSON body of /v1 */
    bool is_table;
} request_object;

static td_status note_rest(request_object *request, td_json *json, const td_place *place, bool is_table) {
    if (request->rest.bytes || !request->decoder.job->inputs.stored)
        return td_fail(json->err, TD_ERR_ARG, place, "a pipeline takes one of json and table, and an operator neither");
    request->is_table = is_table;
    return td_json_skip(json, &request->rest);
}

static td_status visit_request_member(td_json *json, const td_place *place, void *context) {
    enum { ID, ARGS, INPUTS, OUTPUTS, JSON, TABLE };
    static const char *const keys[] = {"id",    "parameters", "inputs",        "outputs", "json",
                                       "table", "model_name", "model_version", NULL};
    static const td_place parameters_place = {.key = {"parameters", 10}}, outputs_place = {.key = {"outputs", 7}};
    request_object *request = context;
    td_job *job = request->decoder.job;
    int key;
    TD_TRY(td_json_key(place, keys, &request->seen, &key, json->err));
    if (key > TABLE || td_json_peek(json) == 'n') return td_json_skip(json, NULL);
    switch (key) {
    case ID: return td_job_read_field(job, TD_FIELD_ID, json);
    case ARGS: return td_json_object(json, &parameters_place, visit_parameter, &request->decoder);
    case JSON:
    case TABLE: return note_rest(request, json, place, key == TABLE);
    case INPUTS: return td_json_array(json, &td_place_inputs, visit_input, &request->decoder);
    default: return td_json_array(json, &outputs_place, visit_output, &request->decoder.options->requested);
    }
}

/* A name that is no output's is left for the reply to refuse, with a hint from all of them. */
static td_status run_only_requested(td_job *job, const td_infer_options *options) {
    const td_requested_output *requested = (const td_requested_output *)options->requested.bytes;
    if (!job->inputs.stored || !options->requested.size) return TD_OK;
    const td_index *known = &job->inputs.stored->pipeline.labels;
    td_buffer labels = {0};
    for (size_t i = 0; i < options->requested.size / sizeof *requested; i++) {
        td_string label = requested[i].name;
        if (td_index_find(known, label) < 0) label = td_without_ragged_suffix(label);
        if (td_index_find(known, label) < 0) return TD_OK;
        TD_TRY(td_buffer_append(&labels, &label, sizeof label, job->arena, job->err));
    }
    return td_job_select_outputs(job, &labels);
}

td_status td_read_infer_body(td_job *job, td_string body, td_string json_size, td_infer_options *options) {
    const char *header = td_header_names[TD_HEADER_INFERENCE_LENGTH];
    uint64_t size = body.size;
    if (json_size.bytes && (!td_parse_digits(json_size, &size) || size == 0 || size > body.size))
        return td_fail(job->err, TD_ERR_MALFORMED, NULL,
                       "%s is %s, but must be the size of the JSON, from 1 to the body's %zu", header,
                       td_quote(json_size).text, body.size);
    request_object request = {.decoder = {job, options, {body.bytes + size, body.size - size}}};
    td_json json;
    TD_TRY(td_job_open_json(job, (td_string){body.bytes, size}, &json));
    TD_TRY(td_json_object(&json, NULL, visit_request_member, &request));
    TD_TRY(td_json_finish(&json));
    TD_TRY(run_only_requested(job, options));
    td_string last = request.decoder.last_binary_input;
    if (!request.decoder.binary.size)
        return request.rest.bytes ? td_read_mixed_body(job, request.rest, request.is_table) : TD_OK;
    return td_fail(job->err, TD_ERR_MALFORMED, NULL, "%zu bytes are left over after %s; check binary_data_size and %s",
                   request.decoder.binary.size,
                   last.bytes ? td_phrase_of("the last binary input, %s", td_quote(last).text).text : "the JSON",
                   header);
}

#include "api/run/codecs.h"
#include "core/io/json/tensor_write.h"
#include "core/rows/rows.h"

static td_status visit_member(td_json *json, const td_place *place, void *context) {
    enum { INPUTS = TD_FIELD_COUNT, RECORDS };
    static const char *const keys[] = {"op", "args", "id", "steps", "outputs", "inputs", "records", NULL};
    td_job *job = context;
    int key;
    TD_TRY(td_json_key(place, keys, &job->seen, &key, job->err));
    if (key < TD_FIELD_COUNT) return td_job_read_field(job, (td_field)key, json);
    if (key == RECORDS && job->stored) return td_read_records(job, json);
    if (key == RECORDS)
        return td_fail(job->err, TD_ERR_ARG, place, "only a stored pipeline takes records; here, send inputs");
    char first = td_json_peek(json);
    if (first != '[' && first != '{') return td_json_fail_type(json, place, "an object or an array");
    td_json_visit *visit = job->stored ? td_read_column : td_json_append_value;
    void *target = job->stored ? (void *)job : &job->inputs;
    return (first == '[' ? td_json_array : td_json_object)(json, &td_place_inputs, visit, target);
}

static td_status json_decode(td_job *job) {
    td_json json;
    TD_TRY(td_job_open_json(job, job->body, &json));
    TD_TRY(td_json_object(&json, NULL, visit_member, job));
    return td_json_finish(&json);
}

static void write_shape(td_output *out, const td_tensor *tensor, bool flat) {
    if (flat) {
        td_output_integers(out, tensor->shape, (size_t)tensor->rank);
        return;
    }
    int64_t shape[TD_MAX_NESTING];
    td_output_integers(out, shape, (size_t)td_nested_shape(tensor, shape));
}

static td_status write_tensor(td_output *out, const td_value *output, bool flat) {
    const td_tensor *tensor = &output->tensor;
    td_json_write_string(out, output->name);
    td_output_text(out, ":{\"dtype\":\"");
    td_output_text(out, td_dtype_name(tensor->dtype));
    td_output_text(out, "\",\"shape\":");
    write_shape(out, tensor, flat);
    td_output_text(out, ",\"data\":");
    TD_TRY(td_json_write_data(out, tensor, flat, output->name));
    if (flat && tensor->ragged) {
        td_output_text(out, ",\"lengths\":[");
        for (int64_t i = 0; i < tensor->batch; i++) {
            if (i) td_output_text(out, ",");
            td_output_integer(out, td_sequence_length(tensor, i));
        }
        td_output_text(out, "]");
    }
    td_output_text(out, "}");
    return TD_OK;
}

static td_status json_encode(td_job *job, td_output *out) {
    td_output_text(out, "{");
    td_job_write_id(job, out);
    td_output_text(out, "\"outputs\":{");
    for (size_t i = 0; i < job->outputs.count; i++) {
        if (i) td_output_text(out, ",");
        TD_TRY(write_tensor(out, &job->outputs.items[i], job->flat));
    }
    td_output_text(out, "}}\n");
    return TD_OK;
}

const td_codec td_json_codec = {TD_JSON_TYPE, json_decode, json_encode};

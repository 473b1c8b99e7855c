#include "core/job/body.h"

#include "core/base/names.h"
#include "core/io/npy.h"
#include "core/io/safetensors.h"
#include "core/rows/json_rows.h"

enum { WORK_PER_METADATA_KEY = 1 << 10 };

static td_status visit_json_member(td_json *json, const td_place *place, void *context) {
    enum { INPUTS = TD_FIELD_COUNT, RECORDS };
    static const char *const keys[] = {"op", "args", "id", "steps", "outputs", "inputs", "records", NULL};
    td_job *job = context;
    int key;
    TD_TRY(td_json_key(place, keys, &job->fields, &key, job->err));
    if (key < TD_FIELD_COUNT) return td_job_read_field(job, (td_field)key, json);
    if (key == RECORDS && job->inputs.stored) return td_read_json_records(&job->inputs, json);
    if (key == RECORDS)
        return td_fail(job->err, TD_ERR_ARG, place, "only a stored pipeline takes records; here, send inputs");
    switch (td_json_peek(json)) {
    case '[': return td_json_array(json, &td_place_inputs, td_read_json_input, &job->inputs);
    case '{': return td_json_object(json, &td_place_inputs, td_read_json_input, &job->inputs);
    default: return td_json_fail_type(json, place, "an object or an array");
    }
}

td_status td_read_json_body(td_job *job, td_string body) {
    td_json json;
    TD_TRY(td_job_open_json(job, body, &json));
    TD_TRY(td_json_object(&json, NULL, visit_json_member, job));
    return td_json_finish(&json);
}

td_status td_read_npy_body(td_job *job, td_string body) {
    td_value *input = td_inputs_add(&job->inputs, (td_string){0});
    if (!input) return td_failure(job->err);
    return td_npy_read(body, &input->place, &input->tensor, job->arena, job->err);
}

/* Libraries add keys of their own, such as "format". A key is ours if it is a field's name in any letter case, or a
 * near miss of "args", which would otherwise change the answer unseen. */
static bool is_meant_for_us(td_string key) {
    td_hint hint = td_hint_among(key, td_field_names);
    return hint.distance == 0 || (td_hint_is_close(&hint) && td_string_is(hint.nearest, "args"));
}

static td_status visit_metadata(td_json *json, const td_place *place, void *context) {
    td_job *job = context;
    /* A key that is passed over allocates nothing, so only this lets the deadline stop millions of them. */
    TD_TRY(td_work_charge(&job->arena->work, WORK_PER_METADATA_KEY, job->err));
    if (td_name_index(place->key, td_field_names) < 0 && !is_meant_for_us(place->key)) return td_json_skip(json, NULL);
    int field;
    td_string text;
    TD_TRY(td_json_key(place, td_field_names, &job->fields, &field, job->err));
    TD_TRY(td_json_string(json, place, &text));
    return td_job_read_field_text(job, (td_field)field, text);
}

td_status td_read_safetensors_body(td_job *job, td_string body) {
    return td_safetensors_read(body, &td_place_inputs, &job->inputs.values, visit_metadata, job, job->arena, job->err);
}

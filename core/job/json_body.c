#include "core/job/json_body.h"

#include "core/base/names.h"
#include "core/job/first_fault.h"
#include "core/rows/json/columns.h"
#include "core/rows/json/forms.h"

enum { INPUTS = TD_FIELD_COUNT, RECORDS, INSTANCES, DATAFRAME_RECORDS, DATAFRAME_SPLIT, SIGNATURE_NAME };

static const char *const keys[] = {"op",
                                   "args",
                                   "id",
                                   "steps",
                                   "outputs",
                                   "constants",
                                   "inputs",
                                   "records",
                                   "instances",
                                   "dataframe_records",
                                   "dataframe_split",
                                   "signature_name",
                                   NULL};

/* What the keys of the object at the cursor say that it is. */
typedef struct {
    int holder;     /* the first key that holds inputs, from INPUTS to DATAFRAME_SPLIT; or -1 */
    td_json held;   /* at its value */
    bool has_field; /* a key before it is read by an input */
} object_survey;

typedef struct {
    td_job *job;
    object_survey survey; /* made only for a stored pipeline */
} request_object;

static td_status fail_unknown_key(const request_object *request, const td_place *place) {
    static const char *const common_keys[] = {"op",        "args",   "id",      "steps", "outputs",
                                              "constants", "inputs", "records", NULL};
    const td_job *job = request->job;
    const td_stored *stored = job->inputs.stored;
    td_hint hint = td_hint_among(place->key, stored ? keys : common_keys);
    td_error_set(job->err, TD_ERR_ARG, place, "unknown key %s in the top level", td_quote(place->key).text);
    if (stored && td_path_find(stored->paths.root, place->key))
        return td_error_append(job->err,
                               "; a body with \"%s\" is no single record, so put the field in there, or send "
                               "the record in a list: [{...}]",
                               keys[request->survey.holder]);
    bool lacks_holder = stored && request->survey.holder < 0;
    if (lacks_holder && (td_string_is(place->key, "columns") || td_string_is(place->key, "index")))
        return td_error_append(job->err, "; send pandas' split form inside {\"dataframe_split\":...}");
    if (!lacks_holder || td_hint_is_close(&hint)) return td_error_append(job->err, "%s", td_hint_text(&hint).text);
    return td_error_append(job->err,
                           ", and no field there is an input of pipeline %s, which reads %s; send one record, "
                           "[{...},{...}] or {\"inputs\":{\"NAME\":[...]}}, with no level round the fields",
                           stored->name, td_field_names_text(stored).text);
}

static td_status visit_member(td_json *json, const td_place *place, void *context) {
    static const td_place instances = {.key = {"instances", 9}, .holds_rows = true},
                          dataframe_records = {.key = {"dataframe_records", 17}, .holds_rows = true};
    const request_object *request = context;
    td_job *job = request->job;
    int key = td_name_index(place->key, keys);
    if (key < 0 || (key == SIGNATURE_NAME && !job->inputs.stored)) return fail_unknown_key(request, place);
    TD_TRY(td_json_key(place, keys, &job->fields, &key, job->err));
    if (key < TD_FIELD_COUNT) return td_job_read_field(job, (td_field)key, json);
    if (key == INPUTS) return td_read_json_inputs(&job->inputs, json);
    if (!job->inputs.stored)
        return td_fail(job->err, TD_ERR_ARG, place, "only a stored pipeline takes %s; here, send inputs", keys[key]);
    switch (key) {
    case RECORDS: return td_read_record_list(&job->inputs, json, &td_place_records);
    case INSTANCES: return td_read_instances(&job->inputs, json, &instances);
    case DATAFRAME_RECORDS: return td_read_record_list(&job->inputs, json, &dataframe_records);
    case DATAFRAME_SPLIT: return td_read_split_frame(&job->inputs, json);
    default: return td_json_skip(json, NULL); /* TF Serving's clients name a signature */
    }
}

static td_status survey_object(td_json json, const td_stored *stored, object_survey *survey) {
    *survey = (object_survey){.holder = -1};
    for (bool first = true, more;; first = false) {
        const char *start = json.at;
        TD_TRY(td_json_advance(&json, '}', first, &more));
        if (!more) return TD_OK;
        td_string name;
        TD_TRY(td_json_member_key(&json, &name));
        int key = td_name_index(name, keys + INPUTS) + INPUTS;
        if (key >= INPUTS && key <= DATAFRAME_SPLIT) {
            survey->holder = key;
            survey->held = json;
            return TD_OK;
        }
        if (stored && !survey->has_field) survey->has_field = td_may_be_field(stored->paths.root, name);
        TD_TRY(td_json_skip(&json, NULL));
        TD_TRY(td_json_progress(&json, start));
    }
}

static td_status read_value(td_job *job, td_json *json) {
    const td_stored *stored = job->inputs.stored;
    char first = td_json_peek(json);
    if (stored && first == '[') return td_read_record_list(&job->inputs, json, &td_place_bare_records);
    request_object request = {job, {.holder = -1}};
    const object_survey *survey = &request.survey;
    if (stored && first == '{') TD_TRY(survey_object(*json, stored, &request.survey));
    if (survey->holder < 0 && survey->has_field) return td_read_event(&job->inputs, json);

    td_status status = td_json_object(json, NULL, visit_member, &request);
    bool gave_nothing = survey->holder == INPUTS && !job->inputs.has_records && !job->inputs.values.size;
    if (gave_nothing && (status == TD_OK || td_is_refusal(status))) TD_TRY(td_check_inputs_level(survey->held, stored));
    return status;
}

static td_status read_document(td_job *job, td_string body) {
    td_json json;
    TD_TRY(td_job_open_json(job, body, &json));
    TD_TRY(read_value(job, &json));
    return td_json_finish(&json);
}

td_status td_read_json_body(td_job *job, td_string body) {
    td_job unread = *job;
    td_status status = read_document(job, body);
    bool is_in_order = job->inputs.has_records && !job->inputs.values.size;
    if (status == TD_OK || is_in_order) return status;
    size_t given_before = unread.inputs.values.size;
    unread.inputs.values = job->inputs.values; /* it may have moved as it grew */
    unread.inputs.values.size = given_before;
    unread.args = (td_buffer){0};
    return td_blame_first_unreadable(&unread, read_document, body, status);
}

td_status td_is_json_request(td_job *job, td_string body, bool *is_request) {
    td_json json = td_json_open(body, job->arena, job->err);
    object_survey survey = {.holder = -1};
    td_status status = td_json_peek(&json) == '{' ? survey_object(json, NULL, &survey) : TD_OK;
    *is_request = survey.holder == INPUTS || survey.holder == RECORDS;
    return td_is_refusal(status) ? TD_OK : status;
}

/* The first of several records may have a field called "inputs" or "records". */
static td_status is_lone_request(td_job *job, td_string body, bool *is_request) {
    TD_TRY(td_is_json_request(job, body, is_request));
    if (!*is_request) return TD_OK;
    td_json json = td_json_open(body, job->arena, job->err);
    td_status status = td_json_skip(&json, NULL);
    if (status == TD_OK && td_json_peek(&json) == '{') *is_request = false;
    return td_is_refusal(status) ? TD_OK : status;
}

td_status td_read_json_lines_body(td_job *job, td_string body) {
    td_json json = td_json_open(body, job->arena, job->err);
    bool is_document = !job->inputs.stored || td_json_peek(&json) == '[';
    if (!is_document) TD_TRY(is_lone_request(job, body, &is_document));
    if (is_document) return td_read_json_body(job, body);
    TD_TRY(td_job_open_json(job, body, &json));
    job->json = (td_string){0}; /* it is not one document, and no value stays in it unread */
    return td_read_record_lines(&job->inputs, &json);
}

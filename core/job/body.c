#include "core/job/body.h"

#include "core/base/magic.h"
#include "core/base/names.h"
#include "core/io/binary/npy.h"
#include "core/io/binary/safetensors.h"
#include "core/io/flat.h"
#include "core/rows/ipc/read.h"

enum { WORK_PER_METADATA_KEY = 1 << 10 };

td_status td_read_arrow_body(td_job *job, td_string body) {
    return td_read_ipc(&job->inputs, body);
}

td_status td_read_npy_input(td_job *job, td_string name, td_string file) {
    td_value *input = td_inputs_add(&job->inputs, name);
    if (!input) return td_failure(job->err);
    bool takes_times = job->inputs.stored && td_without_ragged_suffix(name).size == name.size;
    return td_npy_read_with_times(file, &input->place, &input->tensor, takes_times ? &input->times : NULL, job->arena,
                                  job->err);
}

td_status td_read_npy_body(td_job *job, td_string body) {
    return td_read_npy_input(job, (td_string){0}, body);
}

typedef struct {
    td_string key, text;
} metadata_entry;

typedef struct {
    td_job *job;
    td_buffer undecided; /* of metadata_entry: steps, outputs and constants, which may be the file's own */
    bool has_pipeline;   /* one of them is unmistakably a list of our steps */
} metadata;

static td_status read_entry(td_job *job, metadata_entry entry) {
    const td_place parent = {.key = td_str("__metadata__")};
    int field;
    TD_TRY(td_json_key(&(td_place){&parent, entry.key, 0}, td_field_names, &job->fields, &field, job->err));
    return td_job_read_field_text(job, (td_field)field, entry.text);
}

static bool lists_steps(td_string text) {
    return td_starts_with(td_trim(text), "[") && memmem(text.bytes, text.size, "\"op\"", 4);
}

/* Libraries and people add keys of their own, such as "format", which mean no field: -1. But a slip in "op" or "args"
 * would change the answer unseen, so it counts as the field, and is then refused with a hint. */
static int field_meant_by(td_string key) {
    td_hint hint = td_hint_among(key, td_field_names);
    if (!td_hint_is_close(&hint)) return -1;
    int field = td_name_index(hint.nearest, td_field_names);
    bool is_exact = td_string_equal(key, hint.nearest), differs_in_case_at_most = hint.distance == 0;
    switch (field) {
    case TD_FIELD_ARGS: return field; /* a near miss too */
    case TD_FIELD_ID: return is_exact ? field : -1;
    default: return differs_in_case_at_most ? field : -1;
    }
}

static bool may_be_the_files_own(int field) {
    return field == TD_FIELD_STEPS || field == TD_FIELD_OUTPUTS || field == TD_FIELD_CONSTANTS;
}

static td_status visit_metadata(td_json *json, const td_place *place, void *context) {
    metadata *m = context;
    td_job *job = m->job;
    /* A key that is passed over allocates nothing, so only this lets the deadline stop millions of them. */
    TD_TRY(td_work_charge(&job->arena->work, WORK_PER_METADATA_KEY, job->err));
    int field = field_meant_by(place->key);
    if (field < 0) return td_json_skip(json, NULL);
    metadata_entry entry = {place->key};
    TD_TRY(td_json_string(json, place, &entry.text));
    if (!may_be_the_files_own(field)) return read_entry(job, entry);
    m->has_pipeline |= field == TD_FIELD_STEPS && lists_steps(entry.text);
    return td_buffer_append(&m->undecided, &entry, sizeof entry, job->arena, job->err);
}

td_status td_read_safetensors_body(td_job *job, td_string body) {
    if (!td_looks_like_safetensors(body) && td_foreign_format(body))
        return td_fail(job->err, TD_ERR_MALFORMED, NULL, "the body is not safetensors%s", td_foreign_format(body));
    metadata m = {job};
    TD_TRY(td_safetensors_read(body, &td_place_inputs, &job->inputs.values, visit_metadata, &m, job->arena, job->err));
    /* Where something else says what to run, "steps" is the file's own, such as a count of training steps. */
    bool knows_what_to_run = job->op_name.bytes || job->inputs.stored;
    if (knows_what_to_run && !m.has_pipeline) return TD_OK;
    for (size_t i = 0; i < m.undecided.size / sizeof(metadata_entry); i++)
        TD_TRY(read_entry(job, ((const metadata_entry *)m.undecided.bytes)[i]));
    return TD_OK;
}

/* All that one body asks for: an operator, steps or a stored pipeline, with its args and inputs. Every format is read
 * into a job, and one function runs it. */
#pragma once

#include "core/io/output.h"
#include "core/rows/inputs.h"

/* What a body says beside its tensors. */
typedef enum {
    TD_FIELD_OP,
    TD_FIELD_ARGS,
    TD_FIELD_ID,
    TD_FIELD_STEPS,
    TD_FIELD_OUTPUTS,
    TD_FIELD_CONSTANTS,
    TD_FIELD_COUNT
} td_field;

extern const char *const td_field_names[TD_FIELD_COUNT + 1];

typedef struct {
    td_string op_name;         /* as written; NULL bytes if there is none */
    int op;                    /* its position in td_ops once it is found, else -1 */
    td_pipeline_source source; /* the steps and outputs of an inline pipeline */
    td_buffer args, constants; /* of td_value */
    td_inputs inputs;          /* with the stored pipeline, if the job is for one */
    td_string id;              /* as JSON; NULL bytes if there is none */
    const td_pipeline *prefix; /* of the stored pipeline, to run in place of the whole; or NULL */
    td_spelling spelling;      /* of a text reply's numbers */

    size_t foreseen_bytes; /* of the body, if td_job_foresee found it large */
    unsigned fields;       /* a bit for each td_field that has been read */
    td_string json;        /* the text that bare values still lie in, whose syntax may be the real cause of a failure */
    bool json_escapes_bytes; /* see td_json */
    td_arena *arena;
    td_error *err;
} td_job;

/* `stored` may be NULL. */
td_job td_job_start(const td_stored *stored, td_arena *arena, td_error *err);

static inline bool td_job_has_steps(const td_job *job) {
    return td_json_has_key(job->fields, TD_FIELD_STEPS);
}

/* Makes the job skip and list its bad records, if its pipeline is row-wise. Call it before the body is read. */
td_status td_job_skip_bad_records(td_job *job);

/* Makes the job hand on the fields in `names`, such as "id,ts", if its pipeline is row-wise. The same holds. */
td_status td_job_keep(td_job *job, td_string names);

/* Reads a field at the cursor. */
td_status td_job_read_field(td_job *job, td_field field, td_json *json);
/* The same where a format has only text: `op` and `id` are plain, and the others are JSON in the text. */
td_status td_job_read_field_text(td_job *job, td_field field, td_string text);

td_status td_job_add_text_arg(td_job *job, const td_place *place, td_string text);

/* Opens the JSON that carries the job's tensors, and counts the work of reading it. */
td_status td_job_open_json(td_job *job, td_string text, td_json *json);
/* The status to report for a job that failed at any stage. */
td_status td_job_explain(const td_job *job, td_status status);
/* Adds to a syntax error what the text looks like, if that is another form of records. */
void td_suggest_rows_format(td_string text, td_error *err);

/* What every format decodes a request into, and what every format encodes a reply from. */
#pragma once

#include "api/http/exchange.h"
#include "core/stored/stored.h"

/* What a request says beside its tensors. */
typedef enum { TD_FIELD_OP, TD_FIELD_ARGS, TD_FIELD_ID, TD_FIELD_STEPS, TD_FIELD_OUTPUTS, TD_FIELD_COUNT } td_field;

extern const char *const td_field_names[TD_FIELD_COUNT + 1];

typedef struct {
    td_exchange *exchange;
    td_arena *arena;
    td_error *err;
    td_string body; /* decompressed */
    td_string json; /* the part of it that is JSON, and whose syntax a failure should check */

    unsigned seen; /* a bit for each td_field */
    td_string op;
    td_string id;           /* as JSON */
    td_buffer args, inputs; /* of td_value */
    bool flat;              /* ?layout=flat */

    td_pipeline_source source; /* the steps and outputs of an inline pipeline */

    const td_stored *stored;
    bool has_records;
    int64_t record_count;

    td_buffer requested; /* of td_requested_output; empty for all */
    bool binary_output;

    td_values outputs;
    const char *media_type; /* of the reply */
    uint64_t *misses;       /* for each step of a stored pipeline */
} td_job;

extern const td_place td_place_inputs, td_place_args;

td_job td_job_start(td_exchange *exchange, td_error *err);
/* Takes the job's result and returns the one to report. */
td_status td_job_finish(const td_job *job, td_status status);

/* Reads a field at the cursor. */
td_status td_job_read_field(td_job *job, td_field field, td_json *json);
/* The same where a format has only text: `op` and `id` are plain, and the others are JSON in the text. */
td_status td_job_read_field_text(td_job *job, td_field field, td_string text);
/* Names the operator. Naming another one as well is an error. */
td_status td_job_set_op(td_job *job, td_string op);

/* Appends a zeroed input; one with no name goes by position. NULL on failure. */
td_value *td_job_add_input(td_job *job, td_string name);
td_status td_job_add_text_arg(td_job *job, const td_place *place, td_string text);

/* Opens the JSON that carries the job's tensors, and counts the work of reading it. */
td_status td_job_open_json(td_job *job, td_string text, td_json *json);
/* `"id":...,` if the request had one. */
void td_job_write_id(const td_job *job, td_output *out);

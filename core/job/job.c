#include "core/job/job.h"

#include "core/base/magic.h"
#include "core/io/json/tensor_write.h"
#include "core/io/json/text_value.h"
#include "core/json/element.h"
#include "core/ops/registry.h"
#include "core/stored/constants.h"
#include "core/stored/steps.h"

enum { JSON_WORK_PER_BYTE = 4 };

const char *const td_field_names[TD_FIELD_COUNT + 1] = {"op", "args", "id", "steps", "outputs", "constants"};

td_job td_job_start(const td_stored *stored, td_arena *arena, td_error *err) {
    return (td_job){.op = -1, .inputs = {.stored = stored, .arena = arena, .err = err}, .arena = arena, .err = err};
}

td_status td_job_skip_bad_records(td_job *job) {
    if (!job->inputs.stored || !job->inputs.stored->row_wise)
        return td_fail(job->err, TD_ERR_ARG, NULL, "errors=skip is only for a stored pipeline with \"row_wise\": true");
    job->inputs.options.skips_bad_records = true;
    return TD_OK;
}

static td_status check_kept_name(const td_job *job, td_string name) {
    if (!name.size || !td_is_utf8(name))
        return td_fail(job->err, TD_ERR_ARG, NULL, "keep takes names with commas between them, such as keep=id,ts");
    if (td_kept_position(&job->inputs.options, name) < 0) return TD_OK;
    return td_fail(job->err, TD_ERR_ARG, NULL, "keep names %s twice", td_quote(name).text);
}

td_status td_job_keep(td_job *job, td_string names) {
    enum { MOST_KEPT = 256 }; /* each field of each record is compared with them all */
    if (!job->inputs.stored || !job->inputs.stored->row_wise)
        return td_fail(job->err, TD_ERR_ARG, NULL, "keep is only for a stored pipeline with \"row_wise\": true");
    td_read_options *options = &job->inputs.options;
    size_t count = options->kept_count + 1;
    for (size_t i = 0; i < names.size; i++) count += names.bytes[i] == ',';
    if (count > MOST_KEPT)
        return td_fail(job->err, TD_ERR_ARG, NULL, "keep names %zu fields, but the limit is %d", count, MOST_KEPT);
    TD_NEW(td_string, kept, count, job->arena, job->err);
    for (size_t i = 0; i < options->kept_count; i++) kept[i] = options->kept_names[i];
    for (options->kept_names = kept; options->kept_count < count; options->kept_count++) {
        kept[options->kept_count] = td_trim(td_split(&names, ','));
        TD_TRY(check_kept_name(job, kept[options->kept_count]));
    }
    return TD_OK;
}

/* A job may name its operator in more than one place, but not two different ones. */
static td_status set_op_name(td_job *job, td_string name) {
    if (job->op_name.bytes && td_op_position(name) != td_op_position(job->op_name))
        return td_fail(job->err, TD_ERR_ARG, &(td_place){.key = td_str("op")}, "op is given twice, as %s and as %s",
                       td_quote(job->op_name).text, td_quote(name).text);
    job->op_name = name;
    return TD_OK;
}

static td_status read_id(td_job *job, td_json *json, const td_place *place) {
    char first = td_json_peek(json);
    if (first != '"' && first != '-' && first != 'n' && !td_is_digit(first))
        return td_json_fail_type(json, place, "a string or a number");
    td_json_token token;
    td_string text; /* decoded only to refuse what is no text, since it is echoed */
    TD_TRY(td_json_element_text(json, &token, &text));
    if (token.kind == TD_JSON_NONFINITE) return td_fail(job->err, TD_ERR_ARG, place, "id must be finite");
    if (token.kind != TD_JSON_NULL) job->id = token.raw;
    return TD_OK;
}

static td_status append_constant(td_json *json, const td_place *place, void *constants) {
    td_value *constant = td_buffer_grow(constants, sizeof *constant, json->arena, json->err);
    return constant ? td_constant_read(json, place, NULL, NULL, constant) : td_failure(json->err);
}

td_status td_job_read_field(td_job *job, td_field field, td_json *json) {
    static const td_place constants = {.key = {"constants", 9}};
    td_place place = td_place_key(NULL, td_field_names[field]);
    td_string op;
    switch (field) {
    case TD_FIELD_OP: TD_TRY(td_json_string(json, &place, &op)); return set_op_name(job, op);
    case TD_FIELD_ARGS:
        if (td_json_peek(json) == 'n') return td_json_skip(json, NULL);
        return td_json_object(json, &td_place_args, td_json_append_value, &job->args);
    case TD_FIELD_STEPS: return td_json_read_steps(json, &job->source);
    case TD_FIELD_OUTPUTS: return td_json_read_outputs(json, &job->source);
    case TD_FIELD_CONSTANTS: return td_json_object(json, &constants, append_constant, &job->constants);
    default: return read_id(job, json, &place);
    }
}

static td_status quote_id(td_job *job, td_string text) {
    td_output out = {.arena = job->arena, .err = job->err};
    td_output_room(&out, td_json_string_room(text));
    const char *start = out.at;
    if (!td_json_write_string(&out, text)) return td_fail(job->err, TD_ERR_MALFORMED, NULL, "id is not UTF-8");
    job->id = td_span(start, out.at);
    return out.status;
}

td_status td_job_read_field_text(td_job *job, td_field field, td_string text) {
    if (field == TD_FIELD_ID) return quote_id(job, text);
    text = td_trim(td_skip_byte_order_mark(text));
    if (field == TD_FIELD_OP && !td_starts_with(text, "\"")) return set_op_name(job, text);
    if (td_json_check(text, job->arena, job->err) != TD_OK)
        return td_error_prefix(job->err, "%s: ", td_field_names[field]);
    td_json json = td_json_open(text, job->arena, job->err);
    return td_job_read_field(job, field, &json);
}

td_status td_job_add_text_arg(td_job *job, const td_place *place, td_string text) {
    td_value *arg = td_buffer_grow(&job->args, sizeof *arg, job->arena, job->err);
    if (!arg) return td_failure(job->err);
    *arg = (td_value){.name = place->key, .place = *place};
    return td_value_from_text(arg, text, job->arena, job->err);
}

td_status td_job_open_json(td_job *job, td_string text, td_json *json) {
    /* Text is slower to read than to move. Saying so first defers a large job before any of it is done. */
    TD_TRY(td_work_charge(&job->arena->work, text.size * JSON_WORK_PER_BYTE, job->err));
    job->json = text;
    *json = td_json_open(text, job->arena, job->err);
    json->escapes_bytes = job->json_escapes_bytes;
    return TD_OK;
}

/* Text of several lines or cells, that does not start as JSON, a comment or markup does. */
static bool looks_like_csv(td_string text) {
    enum { START = 16 }; /* JSON inside a string, or after a word, shows a brace this early */
    text = td_trim(td_skip_byte_order_mark(text));
    if (!text.size || memchr(text.bytes, '\0', text.size) || strchr("{['/#<", *text.bytes)) return false;
    if (memchr(text.bytes, '{', text.size < START ? text.size : START)) return false;
    for (const char *separator = "\n\r,;\t"; *separator; separator++)
        if (memchr(text.bytes, *separator, text.size)) return true;
    return false;
}

void td_suggest_rows_format(td_string text, td_error *err) {
    enum { LOOKED_AT = 64 << 10 };
    if (err->advice || td_foreign_format(text) || td_wide_encoding(text)) return;
    if (text.size > LOOKED_AT) text.size = LOOKED_AT;
    td_json json = td_json_open(text, NULL, &(td_error){0});
    if (td_json_peek(&json) == '{' && td_json_skip(&json, NULL) == TD_OK && td_json_peek(&json) == '{') {
        td_error_append(err, "; this looks like JSON Lines");
        td_error_advise(err, TD_DECLARE_JSON_LINES);
    } else if (looks_like_csv(text)) {
        td_error_append(err, "; this looks like CSV");
        td_error_advise(err, TD_DECLARE_CSV);
    }
}

td_status td_job_explain(const td_job *job, td_status status) {
    status = td_json_explain(job->json, status, job->arena, job->err);
    if (status == TD_ERR_MALFORMED && job->inputs.stored && job->json.bytes)
        td_suggest_rows_format(job->json, job->err);
    /* The scan of a column's shape knows only its row. */
    td_error *err = job->err;
    bool is_record = job->inputs.stored && job->inputs.stored->row_wise && err->row >= 0 && err->step < 0;
    if (td_is_refusal(status) && is_record && err->record < 0)
        err->record = job->inputs.options.first_record + err->row;
    return status;
}

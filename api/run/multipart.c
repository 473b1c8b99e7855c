#include "api/run/multipart.h"

#include "api/http/request.h"
#include "api/run/mistakes.h"
#include "core/base/magic.h"
#include "core/base/names.h"
#include "core/job/body.h"
#include "core/rows/json/columns.h"

enum { LONGEST_BOUNDARY = 200, LONGEST_CHARSET = 40 };

/* Returns the text before `mark` and moves `rest` past it; NULL bytes if there is no mark. */
static td_string take_until(td_string *rest, td_string mark) {
    const char *start = rest->bytes, *found = memmem(start, rest->size, mark.bytes, mark.size);
    if (!found) return (td_string){0};
    *rest = td_span(found + mark.size, start + rest->size);
    return td_span(start, found);
}

static td_string disposition(td_string headers, const char *parameter) {
    while (headers.bytes) {
        td_string value = td_split(&headers, '\n'), key = td_trim(td_split(&value, ':'));
        if (td_equal_ignoring_case(key, "Content-Disposition")) return td_header_parameter(value, parameter);
    }
    return (td_string){0};
}

static td_status unescape(td_job *job, td_string *name) {
    if (!memchr(name->bytes, '\\', name->size)) return TD_OK;
    TD_NEW(char, plain, name->size, job->arena, job->err);
    size_t size = 0;
    for (const char *at = name->bytes, *end = at + name->size; at < end; at++) {
        if (*at == '\\' && at + 1 < end && (at[1] == '"' || at[1] == '\\')) at++;
        plain[size++] = *at;
    }
    *name = (td_string){plain, size};
    return TD_OK;
}

/* A form may name its encoding in a part (RFC 7578, 4.6). That changes nothing, since JSON is always UTF-8. */
static bool names_charset(td_string name, td_string content) {
    return td_string_is(name, "_charset_") && content.size <= LONGEST_CHARSET &&
           td_json_check(content, NULL, &(td_error){0}) != TD_OK;
}

static td_status read_input(td_job *job, td_string name, td_string content) {
    td_place place = {&td_place_inputs, name, 0};
    if (td_is_npy(content)) return td_read_npy_input(job, name, content);
    td_json json;
    TD_TRY(td_job_open_json(job, content, &json));
    job->json = (td_string){0}; /* it is checked here, where the message can name the part */
    td_status status = td_json_check(content, job->arena, job->err);
    if (status == TD_ERR_MALFORMED) {
        td_error syntax = *job->err;
        td_error_set(job->err, TD_ERR_MALFORMED, &place, "it is neither a .npy file nor JSON: %s", syntax.reason);
        return td_error_advise(job->err, syntax.advice);
    }
    TD_TRY(status);
    return td_read_json_input(&json, &place, &job->inputs);
}

static td_status visit_tensor_key(td_json *json, const td_place *place, void *has_data) {
    static const char *const keys[] = {"data", "dtype", "shape", "lengths", "offsets", NULL};
    int key = td_name_index(place->key, keys);
    *(bool *)has_data |= key == 0;
    return key < 0 ? TD_ERR_ARG : td_json_skip(json, NULL);
}

static bool is_tensor(const td_job *job, td_string content) {
    td_json json = td_json_open(content, job->arena, &(td_error){0});
    bool has_data = false;
    return td_json_peek(&json) != '{' ||
           (td_json_object(&json, NULL, visit_tensor_key, &has_data) == TD_OK && has_data);
}

/* A pipeline may have an input with a field's name, and Slice has one named steps. */
static bool is_input(const td_job *job, td_string name, int field, td_string content) {
    const td_stored *stored = job->inputs.stored;
    if (field < 0 || (stored && td_index_find(&stored->input_names, name) >= 0)) return true;
    if (field == TD_FIELD_CONSTANTS) return is_tensor(job, content);
    td_string head = {content.bytes, content.size < 256 ? content.size : 256};
    bool has_objects =
        td_starts_with(td_trim(td_skip_byte_order_mark(head)), "[") && memchr(head.bytes, '{', head.size);
    return field == TD_FIELD_STEPS && !has_objects;
}

static td_status read_part(td_job *job, td_string part) {
    td_string headers = take_until(&part, td_str("\r\n\r\n")), name = disposition(headers, "name");
    if (!name.bytes)
        return td_fail(job->err, TD_ERR_MALFORMED, NULL, "a multipart part has no Content-Disposition with a name");
    if (names_charset(name, part)) return TD_OK;
    TD_TRY(unescape(job, &name));
    int field = td_name_index(name, td_field_names);
    if (is_input(job, name, field, part)) {
        td_status status = read_input(job, name, part);
        status = td_explain_body_in_part(job, part, name, disposition(headers, "filename"), status);
        status = td_explain_file_name(job, part, name, status);
        return td_is_refusal(status) ? td_error_prefix(job->err, "part %s: ", td_quote(name).text) : status;
    }
    TD_TRY(td_json_key(&(td_place){.key = name}, td_field_names, &job->fields, &field, job->err));
    return td_job_read_field_text(job, (td_field)field, part);
}

td_status td_read_multipart_body(td_job *job, td_string body, td_string content_type) {
    td_string boundary = td_header_parameter(content_type, "boundary");
    if (!boundary.size || boundary.size > LONGEST_BOUNDARY)
        return td_fail(job->err, TD_ERR_MALFORMED, NULL,
                       "the multipart Content-Type has no usable boundary; let the client set that header");
    char text[4 + LONGEST_BOUNDARY] = "\r\n--";
    memcpy(text + 4, boundary.bytes, boundary.size);
    td_string delimiter = {text, 4 + boundary.size}, rest = body;
    bool found = take_until(&rest, (td_string){text + 2, delimiter.size - 2}).bytes;
    while (found && !td_starts_with(rest, "--")) {
        td_string part = take_until(&rest, delimiter);
        found = part.bytes;
        if (found) TD_TRY(read_part(job, part));
    }
    if (found) return TD_OK;
    return td_fail(job->err, TD_ERR_MALFORMED, NULL, "the multipart body is cut short: it has no closing boundary %s",
                   td_quote(boundary).text);
}

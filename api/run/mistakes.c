#include "api/run/mistakes.h"

#include "core/job/formats.h"
#include "core/job/json_body.h"

enum { LONGEST_PATH = 1024, LONGEST_EXTENSION = 12 };

static bool is_letter(char c) {
    return td_lower_letter(c) >= 'a' && td_lower_letter(c) <= 'z';
}

/* From its dot on; empty if there is none. The digits of 1.5 are none, nor is the exponent of 1.e5. */
static td_string extension_of(td_string name) {
    const char *end = name.bytes + name.size, *start = end;
    while (start > name.bytes && (is_letter(start[-1]) || td_is_digit(start[-1]))) start--;
    bool is_extension = start > name.bytes && start[-1] == '.' && end - start >= 2 &&
                        end - start <= LONGEST_EXTENSION && is_letter(start[0]) && is_letter(start[1]);
    return td_span(is_extension ? start - 1 : end, end);
}

static bool looks_like_file_name(td_string text) {
    if (!text.size || text.size > LONGEST_PATH || *text.bytes == '[' || *text.bytes == '#') return false;
    for (size_t i = 0; i < text.size; i++)
        if ((unsigned char)text.bytes[i] < ' ' || strchr("{}\"<>,;|*", text.bytes[i])) return false;
    if (td_starts_with(text, "//")) return false; /* a comment */
    return extension_of(text).size || td_starts_with(text, "/") || td_starts_with(text, "./") ||
           td_starts_with(text, "../") || td_starts_with(text, "~/");
}

td_status td_explain_file_name(td_job *job, td_string text, td_string part, td_status status) {
    if (!td_is_refusal(status) || !looks_like_file_name(text)) return status;
    job->json = (td_string){0}; /* its syntax is beside the point */
    td_place place = {&td_place_inputs, part, 0};
    td_error_set(job->err, status, part.bytes ? &place : NULL, "%s looks like a file's name, not its content; ",
                 td_quote(text).text);
    if (td_starts_with(text, "@"))
        return td_error_append(job->err, "curl reads an @file after --data-binary or -F, but not after --data-raw or "
                                         "--form-string, and other clients must read it themselves");
    if (part.bytes)
        return td_error_append(job->err, "use curl -F %s=@%s", td_excerpt(part).text, td_excerpt(text).text);
    return td_error_append(job->err, "use curl --data-binary @%s", td_excerpt(text).text);
}

/* Whether JSON in a part is a request, or records, and not one input. */
static bool is_json_body(const td_job *job, td_string content, td_string part, bool is_file) {
    const td_stored *stored = job->inputs.stored;
    if (stored && is_file && td_index_find(&stored->input_names, part) < 0) {
        td_json json = td_json_open(content, job->arena, &(td_error){0});
        bool is_list = td_json_peek(&json) == '[';
        json.at += is_list;
        if (td_json_peek(&json) == '{') return true;
    }
    td_job trial = {.arena = job->arena, .err = &(td_error){0}};
    bool is_request;
    return td_is_json_request(&trial, content, &is_request) == TD_OK && is_request;
}

td_status td_explain_body_in_part(td_job *job, td_string content, td_string part, td_string file_name,
                                  td_status status) {
    if (!td_is_refusal(status)) return status;
    bool is_file = file_name.size;
    if (!is_file) file_name = td_str("FILE");
    const td_format *format = td_format_of_file(td_excerpt(extension_of(file_name)).text, content);
    if (format->read == td_read_npy_body) return status;
    if (format == td_json_format() && !is_json_body(job, content, part, is_file)) {
        if (status == TD_ERR_MALFORMED) td_suggest_rows_format(content, job->err);
        return status;
    }
    return td_fail(job->err, status, &((td_place){&td_place_inputs, part, 0}),
                   "a form's part is one input, as .npy or JSON; send this file as the whole body: "
                   "curl --data-binary @%s -H 'Content-Type: %s'",
                   td_excerpt(file_name).text, td_media_type(format));
}

#include "api/run/negotiation.h"

#include "api/run/mistakes.h"
#include "api/run/multipart.h"
#include "core/numbers/single.h"

/* Only HTTP has it, and its boundary is in a header. */
static const td_format multipart = {.media_types = {"multipart/form-data"}};

static td_string without_parameters(td_string header) {
    return td_trim(td_split(&header, ';'));
}

static const td_format *format_named(td_string header) {
    return td_format_of_media_type(without_parameters(header));
}

const td_format *td_request_format(const td_request *request, td_string body) {
    const td_format *format = td_format_proved_by(body);
    td_string type = without_parameters(request->headers[TD_HEADER_CONTENT_TYPE]);
    if (!format) format = td_format_of_media_type(type);
    if (format) return format;
    return td_equal_ignoring_case(type, td_media_type(&multipart)) ? &multipart : td_json_format();
}

td_status td_read_body(td_job *job, const td_request *request, const td_format *format, td_string body) {
    if (format->read) return td_explain_file_name(job, body, (td_string){0}, format->read(job, body));
    return td_read_multipart_body(job, body, request->headers[TD_HEADER_CONTENT_TYPE]);
}

static double quality_of(td_string range) {
    td_string text = td_header_parameter(range, "q");
    double quality;
    return text.bytes && td_parse_float64(text.bytes, text.bytes + text.size, &quality) ? quality : 1;
}

static bool is_named(td_string accept, const td_format *format) {
    while (accept.size)
        if (format_named(td_split(&accept, ',')) == format) return true;
    return false;
}

/* A format that is named has the quality given there, so a wildcard stands only for the others. */
static const td_format *wildcard_format(td_string accept, const td_format *usual) {
    if (!is_named(accept, usual)) return usual;
    for (size_t i = 0; i < td_format_count; i++)
        if (td_formats[i].write && !td_formats[i].writes_records && !is_named(accept, &td_formats[i]))
            return &td_formats[i];
    return NULL;
}

/* "A, B or C" */
static td_phrase reply_types(void) {
    td_phrase earlier = {""};
    const char *last = NULL;
    for (size_t i = 0; i < td_format_count; i++) {
        if (!td_formats[i].write) continue;
        if (last) earlier = td_phrase_of("%s%s%s", earlier.text, earlier.text[0] ? ", " : "", last);
        last = td_media_type(&td_formats[i]);
    }
    return td_phrase_of("%s or %s", earlier.text, last);
}

/* The range of the highest quality wins. Among equals the first does, but a name beats a wildcard. */
static const td_format *best_format(td_string accept, const td_format *usual, bool may_be_records) {
    const td_format *unnamed = wildcard_format(accept, usual), *chosen = NULL;
    double best = 0;
    bool best_is_wildcard = false;
    while (accept.size) {
        td_string range = td_trim(td_split(&accept, ','));
        bool wildcard = td_starts_with(range, "*/*") || td_starts_with(range, "application/*");
        const td_format *format = wildcard ? unnamed : format_named(range);
        if (!format || !format->write || (format->writes_records && !may_be_records)) continue;
        double quality = quality_of(range);
        if (!(quality > best || (quality == best && best_is_wildcard))) continue;
        chosen = format;
        best = quality;
        best_is_wildcard = wildcard;
    }
    return chosen;
}

td_status td_reply_format(const td_job *job, const td_request *request, const td_format *of_request,
                          const td_format **reply) {
    td_string accept = td_trim(request->headers[TD_HEADER_ACCEPT]);
    const td_format *usual = td_usual_result_format(of_request);
    bool has_records = job->inputs.stored && job->inputs.stored->row_wise;
    if (usual->writes_records && !has_records) usual = td_json_format();
    *reply = accept.size ? best_format(accept, usual, has_records) : usual;
    if (!*reply) *reply = best_format(accept, usual, true); /* which td_check_reply_format refuses, with the reason */
    if (*reply) return TD_OK;
    return td_fail(job->err, TD_ERR_UNWRITABLE, NULL, "Accept is %s, but replies are %s", td_quote(accept).text,
                   reply_types().text);
}

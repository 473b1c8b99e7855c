#include "api/run/negotiation.h"

#include "api/http/reply.h"
#include "api/run/multipart.h"
#include "core/io/magic.h"
#include "core/job/csv_body.h"
#include "core/job/json_body.h"
#include "core/numbers/single.h"

enum { JSON, SAFETENSORS, NPY, MULTIPART, NDJSON, JSON_LINES, CSV, TSV, CODEC_COUNT };

static const td_codec codecs[CODEC_COUNT] = {
    [JSON] = {TD_JSON_TYPE, td_read_json_body, td_write_json_result},
    [SAFETENSORS] = {"application/x-safetensors", td_read_safetensors_body, td_write_safetensors_result},
    [NPY] = {"application/x-npy", td_read_npy_body, td_write_npy_result},
    [MULTIPART] = {"multipart/form-data"},
    [NDJSON] = {"application/x-ndjson", td_read_json_lines_body},
    [JSON_LINES] = {"application/jsonl", td_read_json_lines_body},
    [CSV] = {"text/csv", td_read_csv_body},
    [TSV] = {"text/tab-separated-values", td_read_tsv_body},
};

static const td_codec *codec_named(td_string header) {
    td_string type = td_trim(td_split(&header, ';'));
    for (size_t i = 0; i < CODEC_COUNT; i++)
        if (td_equal_ignoring_case(type, codecs[i].media_type)) return &codecs[i];
    return td_equal_ignoring_case(type, "application/octet-stream") ? &codecs[SAFETENSORS] : NULL;
}

const td_codec *td_request_codec(const td_request *request, td_string body) {
    if (td_is_npy(body)) return &codecs[NPY];
    const td_codec *codec = codec_named(request->headers[TD_HEADER_CONTENT_TYPE]);
    return codec ? codec : &codecs[JSON];
}

td_status td_read_body(td_job *job, const td_request *request, const td_codec *codec, td_string body) {
    if (codec->read) return codec->read(job, body);
    return td_read_multipart_body(job, body, request->headers[TD_HEADER_CONTENT_TYPE]);
}

static double quality_of(td_string range) {
    td_string text = td_header_parameter(range, "q");
    double quality;
    return text.bytes && td_parse_float64(text.bytes, text.bytes + text.size, &quality) ? quality : 1;
}

static bool is_named(td_string accept, const td_codec *codec) {
    while (accept.size)
        if (codec_named(td_split(&accept, ',')) == codec) return true;
    return false;
}

/* A format that is named has the quality given there, so a wildcard stands only for the others. */
static const td_codec *wildcard_codec(td_string accept, const td_codec *usual) {
    if (!is_named(accept, usual)) return usual;
    for (size_t i = 0; i < CODEC_COUNT; i++)
        if (codecs[i].write && !is_named(accept, &codecs[i])) return &codecs[i];
    return NULL;
}

/* The range of the highest quality wins. Among equals the first does, but a name beats a wildcard. */
td_status td_reply_codec(const td_request *request, const td_codec *of_request, const td_codec **reply, td_error *err) {
    td_string accept = td_trim(request->headers[TD_HEADER_ACCEPT]);
    const td_codec *usual = of_request->write ? of_request : &codecs[JSON];
    const td_codec *unnamed = wildcard_codec(accept, usual);
    *reply = accept.size ? NULL : usual;
    double best = 0;
    bool best_is_wildcard = false;
    for (td_string rest = accept; rest.size;) {
        td_string range = td_trim(td_split(&rest, ','));
        bool wildcard = td_starts_with(range, "*/*") || td_starts_with(range, "application/*");
        const td_codec *codec = wildcard ? unnamed : codec_named(range);
        double quality = quality_of(range);
        if (!codec || !codec->write || !(quality > best || (quality == best && best_is_wildcard))) continue;
        *reply = codec;
        best = quality;
        best_is_wildcard = wildcard;
    }
    if (*reply) return TD_OK;
    return td_fail(err, TD_ERR_UNWRITABLE, NULL, "Accept is %s, but replies are %s, %s or %s", td_quote(accept).text,
                   codecs[JSON].media_type, codecs[SAFETENSORS].media_type, codecs[NPY].media_type);
}

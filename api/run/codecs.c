#include "api/run/codecs.h"

#include "core/base/number.h"
#include "core/io/npy.h"

static const td_codec *const codecs[] = {&td_json_codec, &td_safetensors_codec, &td_npy_codec, &td_multipart_codec};

enum { CODEC_COUNT = sizeof codecs / sizeof(const td_codec *) };

static const td_codec *codec_named(td_string header) {
    td_string type = td_trim(td_split(&header, ';'));
    for (size_t i = 0; i < CODEC_COUNT; i++)
        if (td_equal_ignoring_case(type, codecs[i]->media_type)) return codecs[i];
    return td_equal_ignoring_case(type, "application/octet-stream") ? &td_safetensors_codec : NULL;
}

td_string td_header_parameter(td_string header, const char *name) {
    bool quoted = false;
    for (size_t start = 0, i = 0; i <= header.size && header.size; i++) {
        quoted ^= i < header.size && header.bytes[i] == '"';
        if (i < header.size && (quoted || header.bytes[i] != ';')) continue;
        td_string value = {header.bytes + start, i - start}, key = td_trim(td_split(&value, '='));
        start = i + 1;
        if (!value.bytes || !td_equal_ignoring_case(key, name)) continue;
        value = td_trim(value);
        return value.size > 1 && value.bytes[0] == '"' ? (td_string){value.bytes + 1, value.size - 2} : value;
    }
    return (td_string){0};
}

const td_codec *td_request_codec(const td_job *job) {
    if (td_is_npy(job->body)) return &td_npy_codec;
    const td_codec *codec = codec_named(job->exchange->request.headers[TD_HEADER_CONTENT_TYPE]);
    return codec ? codec : &td_json_codec;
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
        if (codecs[i]->encode && !is_named(accept, codecs[i])) return codecs[i];
    return NULL;
}

td_status td_reply_codec(const td_job *job, const td_codec *request, const td_codec **reply) {
    td_string accept = td_trim(job->exchange->request.headers[TD_HEADER_ACCEPT]);
    const td_codec *usual = request->encode ? request : &td_json_codec;
    const td_codec *unnamed = wildcard_codec(accept, usual);
    *reply = accept.size ? NULL : usual;
    double best = 0;
    bool best_is_wildcard = false;
    for (td_string rest = accept; rest.size;) {
        td_string range = td_trim(td_split(&rest, ','));
        bool wildcard = td_starts_with(range, "*/*") || td_starts_with(range, "application/*");
        const td_codec *codec = wildcard ? unnamed : codec_named(range);
        double quality = quality_of(range);
        if (!codec || !codec->encode || !(quality > best || (quality == best && best_is_wildcard))) continue;
        *reply = codec;
        best = quality;
        best_is_wildcard = wildcard;
    }
    if (*reply) return TD_OK;
    return td_fail(job->err, TD_ERR_NOT_ACCEPTABLE, NULL, "Accept is %s, but replies are %s, %s or %s",
                   td_quote(accept).text, td_json_codec.media_type, td_safetensors_codec.media_type,
                   td_npy_codec.media_type);
}

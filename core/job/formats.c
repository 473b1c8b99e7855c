#include "core/job/formats.h"

#include "core/base/magic.h"
#include "core/job/csv_body.h"
#include "core/job/json_body.h"
#include "core/reply/arrow_reply.h"
#include "core/rows/arrow/kept.h"
#include "core/rows/ipc/read.h"

const td_format td_formats[] = {
    {.media_types = {"application/json"},
     .extensions = {".json"},
     .read = td_read_json_body,
     .write = td_write_json_result},
    {.media_types = {"application/x-safetensors", "application/octet-stream"},
     .has_magic = td_looks_like_safetensors,
     .read = td_read_safetensors_body,
     .write = td_write_safetensors_result},
    {.media_types = {"application/x-npy"},
     .has_magic = td_is_npy,
     .magic_is_certain = true,
     .read = td_read_npy_body,
     .write = td_write_npy_result},
    {.media_types = {"application/x-ndjson", "application/jsonl"},
     .extensions = {".jsonl", ".ndjson"},
     .read = td_read_json_lines_body,
     .write = td_write_json_lines_result,
     .writes_records = true,
     .is_written_only_if_asked = true},
    {.media_types = {"text/csv"},
     .extensions = {".csv"},
     .read = td_read_csv_body,
     .write = td_write_csv_result,
     .writes_records = true,
     .is_written_only_if_asked = true,
     .type_with_charset = "text/csv; charset=utf-8"},
    {.media_types = {"text/tab-separated-values"}, .extensions = {".tsv"}, .read = td_read_tsv_body},
    {.media_types = {"application/vnd.apache.arrow.stream"},
     .extensions = {".arrows"},
     .has_magic = td_is_arrow_stream,
     .magic_is_certain = true,
     .read = td_read_arrow_body,
     .write = td_write_arrow_stream_result,
     .writes_records = true,
     .writes_kept_batches = true},
    {.media_types = {"application/vnd.apache.arrow.file"},
     .extensions = {".arrow", ".feather"},
     .has_magic = td_is_arrow_file,
     .magic_is_certain = true,
     .read = td_read_arrow_body,
     .write = td_write_arrow_file_result,
     .writes_records = true,
     .writes_kept_batches = true},
};

const size_t td_format_count = sizeof td_formats / sizeof *td_formats;

static bool is_either(td_string text, const char *const names[2]) {
    return (names[0] && td_equal_ignoring_case(text, names[0])) || (names[1] && td_equal_ignoring_case(text, names[1]));
}

const td_format *td_format_of_media_type(td_string type) {
    for (size_t i = 0; i < td_format_count; i++)
        if (is_either(type, td_formats[i].media_types)) return &td_formats[i];
    return NULL;
}

const td_format *td_format_proved_by(td_string body) {
    for (size_t i = 0; i < td_format_count; i++)
        if (td_formats[i].magic_is_certain && td_formats[i].has_magic(body)) return &td_formats[i];
    return NULL;
}

const td_format *td_format_of_file(const char *path, td_string content) {
    for (size_t i = 0; i < td_format_count; i++)
        if (td_formats[i].has_magic && td_formats[i].has_magic(content)) return &td_formats[i];
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < td_format_count; i++)
        if (is_either(td_str(extension), td_formats[i].extensions)) return &td_formats[i];
    return td_json_format();
}

static td_status check_kept_names(const td_job *job) {
    const td_read_options *options = &job->inputs.options;
    if (!options->kept_count) return TD_OK;
    if (options->skips_bad_records && td_kept_position(options, td_str("error")) >= 0)
        return td_fail(job->err, TD_ERR_ARG, NULL,
                       "keep names \"error\", which with errors=skip holds a bad record's error");
    td_values outputs = job->inputs.stored->pipeline.outputs;
    for (size_t i = 0; i < outputs.count; i++)
        if (td_kept_position(options, outputs.items[i].name) >= 0)
            return td_fail(job->err, TD_ERR_ARG, NULL,
                           "keep names %s, which is also an output's name; leave it out of keep",
                           td_quote(outputs.items[i].name).text);
    return TD_OK;
}

td_status td_check_reply_format(const td_job *job, const td_format *format, td_layout layout) {
    TD_TRY(check_kept_names(job));
    const td_read_options *options = &job->inputs.options;
    const char *type = td_media_type(format);
    if (format->writes_records) {
        if (job->inputs.stored && job->inputs.stored->row_wise) return TD_OK;
        return td_fail(job->err, TD_ERR_UNWRITABLE, NULL,
                       "a reply in %s has a row for each record, so it is only for a stored pipeline with "
                       "\"row_wise\": true; send Accept: application/json",
                       type);
    }
    if (format == td_json_format()) {
        if (!options->kept_count || layout == TD_LAYOUT_RECORDS) return TD_OK;
        return td_fail(job->err, TD_ERR_ARG, NULL,
                       "keep needs a reply of records, but this one would be tensors; add layout=records, or send "
                       "Accept: application/x-ndjson or text/csv");
    }
    if (layout == TD_LAYOUT_RECORDS)
        return td_fail(job->err, TD_ERR_UNWRITABLE, NULL,
                       "layout=records is JSON, but the reply would be %s; send Accept: application/json", type);
    if (options->skips_bad_records)
        return td_fail(job->err, TD_ERR_UNWRITABLE, NULL,
                       "errors=skip lists the bad records, which %s cannot; send Accept: application/json", type);
    if (!options->kept_count) return TD_OK;
    return td_fail(job->err, TD_ERR_UNWRITABLE, NULL,
                   "keep needs a reply of records, but %s holds tensors; send Accept: application/x-ndjson or text/csv",
                   type);
}

td_status td_write_result(const td_format *format, td_output *out, const td_result *result, td_layout layout) {
    if (!result->kept.batches.size || format->writes_kept_batches) return format->write(out, result, layout);
    td_result spelled = *result;
    TD_TRY(td_spell_kept_batches(&spelled.kept, result->spelling, out->arena, out->err));
    return format->write(out, &spelled, layout);
}

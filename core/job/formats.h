/* The one table of the formats that a body or a result may have. A new format is a reader, a writer and a row. */
#pragma once

#include "core/job/body.h"
#include "core/reply/result.h"

typedef struct {
    const char *media_types[2]; /* its own, and perhaps another that means the same */
    const char *extensions[2];  /* of a text format's files; a binary one goes by its first bytes */
    bool (*has_magic)(td_string body);
    bool magic_is_certain; /* so it counts for more than a declared media type */
    td_body_reader *read;
    td_result_writer *write; /* NULL if it is only for bodies */
    /* What it writes is a row for each record, whatever the layout. So it is only for a row-wise pipeline, and it must
     * hold the result's kept fields and rejections. */
    bool writes_records;
    bool writes_kept_batches;      /* as they came; any other takes their cells as text */
    bool is_written_only_if_asked; /* so a body in it is answered in JSON */
    const char *type_with_charset; /* where a client would otherwise not take the text for UTF-8 */
} td_format;

/* The first is JSON, which is taken when nothing says otherwise. */
extern const td_format td_formats[];
extern const size_t td_format_count;

static inline const td_format *td_json_format(void) {
    return td_formats;
}

static inline const char *td_media_type(const td_format *format) {
    return format->media_types[0];
}

static inline const char *td_content_type(const td_format *format) {
    return format->type_with_charset ? format->type_with_charset : td_media_type(format);
}

/* `type` has no parameters, and any letter case. NULL if no format has it. */
const td_format *td_format_of_media_type(td_string type);
/* The format that the body's first bytes prove, else NULL. */
const td_format *td_format_proved_by(td_string body);
/* By the content's first bytes, else by the path's extension, else JSON. */
const td_format *td_format_of_file(const char *path, td_string content);

/* Refuses a reply that could not hold what the job asks for. Call it before the body is read. */
td_status td_check_reply_format(const td_job *job, const td_format *format, td_layout layout);

td_status td_write_result(const td_format *format, td_output *out, const td_result *result, td_layout layout);

/* A result has its body's format if that is written unasked, and else is JSON. */
static inline const td_format *td_usual_result_format(const td_format *of_body) {
    return of_body->write && !of_body->is_written_only_if_asked ? of_body : td_json_format();
}

#include "api/http/reply.h"

#include <assert.h>
#include <stdio.h>

void td_reply_add_header(td_reply *reply, const char *name, const char *format, ...) {
    assert(reply->header_count < TD_MAX_REPLY_HEADERS);
    td_reply_header *header = &reply->headers[reply->header_count++];
    header->name = name;
    va_list values;
    va_start(values, format);
    (void)vsnprintf(header->value, sizeof header->value, format, values);
    va_end(values);
}

void td_reply_constant(td_reply *reply, unsigned status, const char *content_type, td_string text) {
    reply->status = status;
    reply->content_type = content_type;
    reply->whole = text;
    reply->next_piece = NULL;
    reply->segments = &reply->whole;
    reply->segment_count = 1;
    reply->size = text.size;
}

td_status td_reply_output(td_reply *reply, const char *content_type, td_output *out) {
    TD_TRY(td_output_finish(out));
    reply->status = 200;
    reply->content_type = content_type;
    reply->segments = (const td_string *)out->segments.bytes;
    reply->segment_count = out->segments.size / sizeof(td_string);
    reply->size = td_output_size(out);
    return TD_OK;
}

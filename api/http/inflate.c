#include "api/http/inflate.h"

#include "api/service/service.h"

#define ZLIB_CONST
#include <zlib.h>

enum { PIECE = 32 << 10, GZIP_OR_ZLIB = MAX_WBITS + 32 };

typedef struct {
    td_arena *arena;
    td_error *err;
} allocator;

static void *allocate(void *context, unsigned count, unsigned size) {
    allocator *from = context;
    return td_arena_alloc(from->arena, count, size, from->err);
}

static void leave_to_arena(void *context, void *bytes) {
    (void)context;
    (void)bytes;
}

td_status td_inflate_body(td_exchange *exchange, td_string *body, td_error *err) {
    td_string coding = td_trim(exchange->request.headers[TD_HEADER_CONTENT_ENCODING]), rest = exchange->request.body;
    *body = rest;
    if (!coding.size || td_equal_ignoring_case(coding, "identity")) return TD_OK;
    if (!td_equal_ignoring_case(coding, "gzip") && !td_equal_ignoring_case(coding, "x-gzip") &&
        !td_equal_ignoring_case(coding, "deflate"))
        return td_fail(err, TD_ERR_MEDIA_TYPE, NULL, "Content-Encoding %s is not supported; use gzip or deflate",
                       td_quote(coding).text);

    allocator from = {&exchange->arena, err};
    z_stream stream = {.zalloc = allocate, .zfree = leave_to_arena, .opaque = &from};
    if (inflateInit2(&stream, GZIP_OR_ZLIB) != Z_OK) return td_failure(err);
    td_buffer plain = {0};
    for (int result = Z_OK; result != Z_STREAM_END || rest.size;) {
        if (result == Z_STREAM_END) inflateReset(&stream); /* gzip files may be concatenated */
        unsigned char piece[PIECE];
        size_t offered = rest.size < PIECE ? rest.size : PIECE;
        stream.next_in = (const unsigned char *)rest.bytes;
        stream.avail_in = (unsigned)offered;
        stream.next_out = piece;
        stream.avail_out = PIECE;
        result = inflate(&stream, Z_NO_FLUSH);
        if (result == Z_MEM_ERROR) return td_failure(err);
        if (result != Z_OK && result != Z_STREAM_END)
            return td_fail(err, TD_ERR_MALFORMED, NULL, "the body is not valid %s data: %s", td_excerpt(coding).text,
                           stream.msg ? stream.msg : "it is cut short");
        size_t taken = offered - stream.avail_in, made = PIECE - stream.avail_out;
        rest = (td_string){rest.bytes + taken, rest.size - taken};
        if (td_service_check_body(exchange->service, plain.size + made, err) != TD_OK)
            return td_error_append(err, ", once decompressed");
        TD_TRY(td_work_charge(&exchange->arena.work, taken + made * 4, err)); /* inflating is slower than moving */
        TD_TRY(td_buffer_append(&plain, piece, made, &exchange->arena, err));
    }
    *body = td_buffer_text(&plain);
    return TD_OK;
}

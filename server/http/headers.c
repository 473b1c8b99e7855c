#include "server/http/headers.h"

typedef struct {
    td_connection *connection;
    td_string length, coding;
    bool expects_continue, has_traceparent;
    const char *read_up_to; /* in the daemon's copy of the head */
    size_t visited;
    td_buffer lists[TD_HEADER_COUNT];
    td_status status;
    td_error *err;
} header_reader;

/* Anything else could break a header or pose as something in a log, so it is replaced by an id of our own. */
static void adopt_request_id(td_connection *connection, td_string id) {
    if (!id.size || id.size > TD_LONGEST_REQUEST_ID) return;
    for (size_t i = 0; i < id.size; i++)
        if ((signed char)id.bytes[i] < ' ' || id.bytes[i] == 0x7F) return;
    memcpy(connection->request_id, id.bytes, id.size);
    connection->request_id[id.size] = '\0';
}

/* W3C Trace Context: a version, a trace's id, a span's id and flags. A version after 00 may add fields. */
static bool is_traceparent(td_string text) {
    static const char form[] = "xx-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx-xxxxxxxxxxxxxxxx-xx";
    enum { TRACE = 3, TRACE_DIGITS = 32, SPAN = 36, SPAN_DIGITS = 16 };
    if (text.size < TD_TRACEPARENT_SIZE || td_starts_with(text, "ff")) return false;
    if (text.size > TD_TRACEPARENT_SIZE && (td_starts_with(text, "00") || text.bytes[TD_TRACEPARENT_SIZE] != '-'))
        return false;
    for (size_t i = 0; i < TD_TRACEPARENT_SIZE; i++) {
        char c = text.bytes[i];
        bool is_digit = (c >= '0' && c <= '9') || (c >= 'a' && c <= 'f');
        if (form[i] == '-' ? c != '-' : !is_digit) return false;
    }
    return strspn(text.bytes + TRACE, "0") < TRACE_DIGITS && strspn(text.bytes + SPAN, "0") < SPAN_DIGITS;
}

/* Of two, neither can be believed. */
static void adopt_traceparent(header_reader *reader, td_string text) {
    size_t size = !reader->has_traceparent && is_traceparent(text) ? TD_TRACEPARENT_SIZE : 0;
    memcpy(reader->connection->traceparent, text.bytes, size);
    reader->connection->traceparent[size] = '\0';
    reader->has_traceparent = true;
}

static td_status set_once(td_string *stored, td_string name, td_string value, td_error *err) {
    if (stored->bytes)
        return td_fail(err, TD_ERR_MALFORMED, NULL, "the header %s is given twice", td_excerpt(name).text);
    *stored = value;
    return TD_OK;
}

/* Of the library that is loaded, which need not be the one that the server was built with. */
static bool daemon_unfolds_headers(void) {
    return MHD_get_version()[0] != '0';
}

/* Before 1.0, libmicrohttpd joins a folded line to the header's name, cuts a value at a NUL, and ends the head at an
 * empty name. It parses in place, so each shows as more than line ends between one field and the next. */
static td_status skip_line_ends(const header_reader *reader, const char *next, size_t count) {
    if ((uintptr_t)next - (uintptr_t)reader->read_up_to <= 2 * count) return TD_OK;
    if (daemon_unfolds_headers()) return TD_OK; /* there the gap is trimmed space */
    return td_fail(reader->err, TD_ERR_MALFORMED, NULL, "a header is folded over lines, has a NUL or has no name");
}

static td_status check_syntax(header_reader *reader, td_string name, td_string value) {
    TD_TRY(skip_line_ends(reader, name.bytes, 1));
    reader->read_up_to = value.bytes + value.size;
    for (size_t i = 0; i < name.size; i++)
        if ((signed char)name.bytes[i] <= ' ')
            return td_fail(reader->err, TD_ERR_MALFORMED, NULL,
                           "the header name %s has white space or is not printable ASCII", td_quote(name).text);
    if (!memchr(value.bytes, '\r', value.size)) return TD_OK;
    return td_fail(reader->err, TD_ERR_MALFORMED, NULL, "the header %s has a carriage return", td_quote(name).text);
}

/* libmicrohttpd 1.0 turns a fold into spaces, so a run of them may be a fold that a proxy read another way. */
static td_status set_framing(td_string *stored, td_string name, td_string value, td_error *err) {
    if (value.bytes > name.bytes + name.size + strlen(": ") && daemon_unfolds_headers())
        return td_fail(err, TD_ERR_MALFORMED, NULL, "the header %s is folded, or has several spaces before its value",
                       td_excerpt(name).text);
    return set_once(stored, name, value, err);
}

/* The lines of a header that holds a list are one list (RFC 9110, 5.3). */
static td_status extend_list(header_reader *reader, td_header header, td_string items) {
    td_exchange *exchange = &reader->connection->exchange;
    td_string *stored = &exchange->request.headers[header];
    td_buffer *list = &reader->lists[header];
    if (!list->size) TD_TRY(td_buffer_append(list, stored->bytes, stored->size, &exchange->arena, reader->err));
    TD_TRY(td_buffer_append(list, ", ", 2, &exchange->arena, reader->err));
    TD_TRY(td_buffer_append(list, items.bytes, items.size, &exchange->arena, reader->err));
    *stored = td_buffer_text(list);
    return TD_OK;
}

static td_status keep_header(header_reader *reader, td_header header, td_string name, td_string value) {
    td_string *stored = &reader->connection->exchange.request.headers[header];
    if (stored->bytes && td_string_equal(*stored, value)) return TD_OK;
    if (header != TD_HEADER_ACCEPT && header != TD_HEADER_CONTENT_ENCODING)
        return set_once(stored, name, value, reader->err);
    if (!stored->size)
        *stored = value;
    else if (value.size)
        return extend_list(reader, header, value);
    return TD_OK;
}

static td_status read_header(header_reader *reader, td_string name, td_string value) {
    TD_TRY(check_syntax(reader, name, value));
    if (td_equal_ignoring_case(name, "Content-Length")) return set_framing(&reader->length, name, value, reader->err);
    if (td_equal_ignoring_case(name, "Transfer-Encoding"))
        return set_framing(&reader->coding, name, value, reader->err);
    if (td_equal_ignoring_case(name, "Expect")) reader->expects_continue = true;
    if (td_equal_ignoring_case(name, "X-Request-Id")) adopt_request_id(reader->connection, td_trim(value));
    if (td_equal_ignoring_case(name, "traceparent")) adopt_traceparent(reader, td_trim(value));
    for (td_header header = 0; header < TD_HEADER_COUNT; header++)
        if (td_equal_ignoring_case(name, td_header_names[header]))
            return keep_header(reader, header, name, td_trim(value));
    return TD_OK;
}

static enum MHD_Result visit_header(void *context, enum MHD_ValueKind kind, const char *key, size_t key_size,
                                    const char *value, size_t value_size) {
    (void)kind;
    header_reader *reader = context;
    if (reader->visited++ < TD_STAND_IN_HEADERS) return MHD_YES;
    reader->status = read_header(reader, (td_string){key, key_size}, (td_string){value ? value : "", value_size});
    return reader->status == TD_OK ? MHD_YES : MHD_NO;
}

td_status td_headers_read(td_connection *connection, const char *version, td_framing *framing, td_error *err) {
    header_reader reader = {.connection = connection, .read_up_to = version + strlen(version), .err = err};
    MHD_get_connection_values_n(connection->handle, MHD_HEADER_KIND, visit_header, &reader);
    TD_TRY(reader.status);
    size_t head_size =
        MHD_get_connection_info(connection->handle, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)->header_size;
    TD_TRY(skip_line_ends(&reader, connection->exchange.request.method.bytes + head_size, 2));
    TD_TRY(td_first_line_finish(connection->handle, connection->query, err));
    *framing = (td_framing){.chunked = reader.coding.bytes != NULL, .expects_continue = reader.expects_continue};
    if (reader.coding.bytes && reader.length.bytes)
        return td_fail(err, TD_ERR_MALFORMED, NULL, "send Content-Length or Transfer-Encoding, not both");
    if (reader.coding.bytes && (!td_equal_ignoring_case(reader.coding, "chunked") || !strcmp(version, "HTTP/1.0")))
        return td_fail(err, TD_ERR_MALFORMED, NULL,
                       "Transfer-Encoding is %s, but only chunked over HTTP/1.1 is supported; compression goes in "
                       "Content-Encoding",
                       td_quote(reader.coding).text);
    if (reader.length.bytes && !td_parse_digits(reader.length, &framing->length))
        return td_fail(err, TD_ERR_MALFORMED, NULL, "Content-Length %s is not a size", td_quote(reader.length).text);
    return TD_OK;
}

static enum MHD_Result visit_pair(void *context, enum MHD_ValueKind kind, const char *key, size_t key_size,
                                  const char *value, size_t value_size) {
    (void)kind;
    td_pair **next = context;
    **next = (td_pair){{key, key_size}, {value, value_size}};
    *next += 1;
    return MHD_YES;
}

td_status td_query_read(td_connection *connection, td_error *err) {
    int count = MHD_get_connection_values_n(connection->handle, MHD_GET_ARGUMENT_KIND, NULL, NULL);
    if (count <= 0) return TD_OK;
    TD_NEW(td_pair, pairs, (size_t)count, &connection->exchange.arena, err);
    connection->exchange.request.query = pairs;
    connection->exchange.request.query_count = (size_t)count;
    MHD_get_connection_values_n(connection->handle, MHD_GET_ARGUMENT_KIND, visit_pair, &pairs);
    return TD_OK;
}

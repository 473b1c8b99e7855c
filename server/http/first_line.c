#include "server/http/first_line.h"

#include <string.h>

enum {
    RECORD_BYTES = 64, /* what the daemon keeps for each header, cookie and parameter */
    REPLY_HEAD_BYTES = 512,
};

td_status td_check_daemon_version(const char *version, td_error *err) {
    static const char oldest[] = "0.9.75", first_unknown[] = "1.1";
    if (strverscmp(version, oldest) >= 0 && strverscmp(version, first_unknown) < 0) return TD_OK;
    return td_fail(err, TD_ERR_INTERNAL, NULL,
                   "cannot start: libmicrohttpd is %s, but tensord reads requests safely only with %s up to any 1.0",
                   version, oldest);
}

/* The daemon heeds the first header of a name. So it finds no cookies to copy, and 1.0 does not insist on a Host. */
static void add_stand_in_headers(struct MHD_Connection *handle, const char *target) {
    /* The daemon has cut the line in place: METHOD \0 TARGET \0 VERSION \0.
     * The empty value is the end of the first line, since 1.0 takes its last value's end for the end of the head. */
    const char *version = target + strlen(target) + 1, *empty = version + strlen(version);
    MHD_set_connection_value(handle, MHD_HEADER_KIND, MHD_HTTP_HEADER_COOKIE, empty);
    MHD_set_connection_value(handle, MHD_HEADER_KIND, MHD_HTTP_HEADER_HOST, empty);
}

/* Left to read the query, 0.9.75 closes with no reply when the parameters fill its memory, and 1.0.1 follows the null
 * value of a last parameter in a long request with no headers. */
td_hidden_query td_first_line_prepare(struct MHD_Connection *handle, const char *target) {
    if (!target) return (td_hidden_query){0};
    add_stand_in_headers(handle, target);
    char *mark = strchr(target, '?');
    if (!mark) return (td_hidden_query){0};
    td_hidden_query query = {mark + 1, mark[1]};
    query.text[0] = '\0';
    return query;
}

/* In place. Returns the new size. */
static size_t decode(char *text) {
    for (char *plus = text; (plus = strchr(plus, '+'));) *plus = ' ';
    return MHD_http_unescape(text);
}

static bool add_parameters(struct MHD_Connection *handle, char *rest) {
    while (rest && *rest) {
        char *value = strsep(&rest, "&"), *key = strsep(&value, "=");
        size_t key_size = decode(key), value_size = value ? decode(value) : 0;
        if (!MHD_set_connection_value_n(handle, MHD_GET_ARGUMENT_KIND, key, key_size, value, value_size)) return false;
    }
    return true;
}

bool td_head_leaves_room(struct MHD_Connection *handle, size_t size) {
    size_t head = MHD_get_connection_info(handle, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)->header_size;
    int records = MHD_get_connection_values_n(handle, MHD_HEADER_KIND | MHD_GET_ARGUMENT_KIND, NULL, NULL) + 1;
    return head + (size_t)records * RECORD_BYTES + REPLY_HEAD_BYTES + size <= TD_CONNECTION_MEMORY;
}

td_status td_first_line_finish(struct MHD_Connection *handle, td_hidden_query query, td_error *err) {
    if (query.text) query.text[0] = query.first;
    if (add_parameters(handle, query.text) && td_head_leaves_room(handle, 0)) return TD_OK;
    return td_fail(err, TD_ERR_MALFORMED, NULL,
                   "the URL and the headers pass 35 KiB, counting %d bytes more for each header and query parameter",
                   RECORD_BYTES);
}

#include "server/http/respond.h"

#include <stdio.h>

enum {
    MOST_VIEWS = 256, /* the daemon copies the list of them into the connection's small memory */
    COPY_BYTES = 64 << 10,
};

static ssize_t copy_segments(void *context, uint64_t position, char *out, size_t room) {
    const td_string *segment = ((const td_reply *)context)->segments;
    /* `position` counts from the start of `segment`. The daemon asks only for bytes within the reply, so this ends. */
    for (; position >= segment->size; segment++) position -= segment->size;
    size_t left = segment->size - position;
    size_t size = left < room ? left : room;
    memcpy(out, segment->bytes + position, size);
    return (ssize_t)size;
}

/* The daemon asks once in each turn of the loop, so other connections are served between the pieces. */
static ssize_t copy_piece(void *context, uint64_t position, char *out, size_t room) {
    td_reply *reply = context;
    if (position == reply->size) {
        reply->whole = reply->next_piece(reply->source);
        reply->size += reply->whole.size;
    }
    size_t left = reply->size - position, size = left < room ? left : room;
    if (!left) return MHD_CONTENT_READER_END_OF_STREAM;
    memcpy(out, reply->whole.bytes + reply->whole.size - left, size);
    return (ssize_t)size;
}

/* libmicrohttpd 0.9.75 ends even the reply to HEAD with a last chunk. So that one is not chunked, and closes. */
static struct MHD_Response *create_response_in_pieces(td_connection *connection) {
    td_exchange *exchange = &connection->exchange;
    struct MHD_Response *response =
        MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, COPY_BYTES, copy_piece, &exchange->reply, NULL);
    if (response && td_string_is(exchange->request.method, "HEAD"))
        MHD_set_response_options(response, MHD_RF_HTTP_1_0_COMPATIBLE_STRICT, MHD_RO_END);
    return response;
}

static struct MHD_Response *create_response(td_connection *connection) {
    td_reply *reply = &connection->exchange.reply;
    if (reply->next_piece) return create_response_in_pieces(connection);
    if (reply->segment_count == 1) /* goes out with the header in one call */
        return MHD_create_response_from_buffer(reply->size, (void *)reply->segments->bytes, MHD_RESPMEM_PERSISTENT);
    if (reply->segment_count > MOST_VIEWS ||
        !td_head_leaves_room(connection->handle, reply->segment_count * sizeof(struct MHD_IoVec)))
        return MHD_create_response_from_callback(reply->size, COPY_BYTES, copy_segments, reply, NULL);
    struct MHD_IoVec views[MOST_VIEWS];
    for (size_t i = 0; i < reply->segment_count; i++)
        views[i] = (struct MHD_IoVec){reply->segments[i].bytes, reply->segments[i].size};
    return MHD_create_response_from_iovec(views, (unsigned)reply->segment_count, NULL, NULL);
}

enum MHD_Result td_respond(td_connection *connection) {
    td_reply *reply = &connection->exchange.reply;
    struct MHD_Response *response = create_response(connection);
    if (!response) return MHD_NO;
    bool ready = MHD_add_response_header(response, "Content-Type", reply->content_type) &&
                 MHD_add_response_header(response, "X-Request-Id", connection->request_id);
    for (size_t i = 0; ready && i < reply->header_count; i++)
        ready = MHD_add_response_header(response, reply->headers[i].name, reply->headers[i].value);
    if (ready && atomic_load(&connection->exchange.service->draining))
        ready = MHD_add_response_header(response, "Connection", "close");
    enum MHD_Result result = ready ? MHD_queue_response(connection->handle, reply->status, response) : MHD_NO;
    MHD_destroy_response(response);
    connection->phase = TD_SENDING;
    connection->replied_ns = td_now_ns();
    return result;
}

void td_respond_early(td_connection *connection) {
    const td_reply *reply = &connection->exchange.reply;
    char head[1024];
    int size = snprintf(head, sizeof head,
                        "HTTP/1.1 %u %s\r\nConnection: close\r\nContent-Type: %s\r\nContent-Length: %zu\r\n"
                        "X-Request-Id: %s\r\n",
                        reply->status, MHD_get_reason_phrase_for(reply->status), reply->content_type, reply->size,
                        connection->request_id);
    for (size_t i = 0; i < reply->header_count; i++)
        size += snprintf(head + size, sizeof head - (size_t)size, "%s: %s\r\n", reply->headers[i].name,
                         reply->headers[i].value);
    size_t body_size = td_string_is(connection->exchange.request.method, "HEAD") ? 0 : reply->size;
    struct iovec pieces[] = {{head, (size_t)size}, {"\r\n", 2}, {(void *)reply->whole.bytes, body_size}};
    sendmsg(connection->socket, &(struct msghdr){.msg_iov = pieces, .msg_iovlen = 3}, MSG_NOSIGNAL | MSG_DONTWAIT);
    connection->phase = TD_CLOSING;
    connection->replied_ns = td_now_ns();
}

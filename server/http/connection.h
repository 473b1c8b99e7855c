/* A connection, and the one request that it has at a time. Only its loop's thread touches it, except that a worker has
 * the exchange while the phase is TD_WORKING. */
#pragma once

#include "server/http/first_line.h"
#include "server/http/loop.h"

/* In the order that a request passes through them. */
typedef enum {
    TD_IDLE,
    TD_READING_HEADERS,
    TD_UPLOADING,
    TD_IN_LINE, /* a large upload waits for its turn, then goes on uploading */
    TD_WORKING,
    TD_ANSWERED, /* the reply is set, and not yet with the daemon */
    TD_SENDING,
    TD_CLOSING,
} td_phase;

enum { TD_LONGEST_REQUEST_ID = 128, TD_TRACEPARENT_SIZE = 55 };

/* A large body's turn; see upload.h. */
typedef struct {
    td_turn turn;
    bool has_asked, waited_too_long;
    uint64_t paced_ns, paced_bytes; /* when its pace was last judged, and what had arrived by then */
} td_upload;

typedef struct {
    td_node node;
    td_loop *loop;
    struct MHD_Connection *handle;
    int socket;
    td_phase phase;
    uint64_t since_ns;   /* the request's first byte, or the start of idleness */
    uint64_t replied_ns; /* when sending began */
    uint64_t consumed;   /* the bytes of all requests that have ended, at most */
    bool used, saw_end_of_file;
    td_hidden_query query;
    size_t origin_size; /* of the http://host before the path, if the target has one */
    bool path_has_nul;  /* the daemon would cut the path there, and so route it as another */

    bool has_exchange; /* the rest belongs to the request */
    td_exchange exchange;
    td_task task;
    td_buffer body;
    td_upload upload;
    uint64_t head_size, received;
    bool may_send_interim; /* a 1xx reply: HTTP/1.0 has none, and one is enough */
    bool chunked, can_discard;
    char request_id[TD_LONGEST_REQUEST_ID + 1];
    char traceparent[TD_TRACEPARENT_SIZE + 1]; /* for the access log; may be empty */
    td_phrase method, path;                    /* copies, for the access log */
} td_connection;

static inline td_connection *td_connection_of(td_task *task) {
    return TD_ITEM(task, td_connection, task);
}

static inline uint64_t td_connection_deadline(const td_connection *connection) {
    return connection->since_ns + connection->loop->server->config->request_timeout_ms * 1000000;
}

/* Starts the exchange, if the request has none yet, with an id of the server's making. */
void td_connection_open_exchange(td_connection *connection);
/* Gives the exchange its method and path. */
void td_connection_set_target(td_connection *connection, const char *method, const char *path);
/* Hides the connection from the daemon while it is TD_IN_LINE or TD_WORKING. */
void td_connection_suspend(td_connection *connection, td_phase phase);
/* Takes the request back, to upload or with its reply set. The daemon must be run afterwards. */
void td_connection_resume(td_connection *connection);
/* Records the request, and releases its memory. */
void td_connection_close_exchange(td_connection *connection);

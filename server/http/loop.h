/* A thread with a libuv loop and a libmicrohttpd daemon, which serves the sockets that it is handed. */
#pragma once

#include "server/runtime/server.h"

#include <microhttpd.h>

typedef struct {
    td_node node;
    int socket;
    struct sockaddr_storage address;
    socklen_t address_size;
} td_arrival;

struct td_loop {
    td_server *server;
    uv_thread_t thread;
    uv_loop_t uv;
    struct MHD_Daemon *daemon;
    uv_poll_t daemon_poll;
    uv_idle_t daemon_idle;
    uv_timer_t sweep_timer;
    td_node connections;
    atomic_size_t load; /* sockets that it holds, or is about to */
    uint64_t id_prefix, requests;

    pthread_mutex_t mail_lock; /* for what other threads post: the two lists and the bell */
    td_node arrivals, finished;
    uv_async_t bell;
    bool last_call;
};

td_status td_loop_start(td_loop *loop, td_server *server, td_error *err);

/* These three are for other threads. The loop frees the arrival. */
void td_loop_post_arrival(td_loop *loop, td_arrival *arrival);
void td_loop_post_finished(td_loop *loop, td_task *task);
/* Nothing more will arrive: the thread ends once its connections have. */
void td_loop_post_last_call(td_loop *loop);

void td_loop_join(td_loop *loop);

/* Lets a libuv loop end. */
void td_close_handles(uv_loop_t *uv);

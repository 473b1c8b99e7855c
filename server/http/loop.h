/* An event loop's state, and the mail by which other threads reach it. loop_thread.h runs one. */
#pragma once

#include "server/runtime/server.h"

#include <microhttpd.h>

/* A socket that has been accepted, on its way to a loop. */
typedef struct {
    td_node node;
    int socket;
    struct sockaddr_storage address;
    socklen_t address_size;
} td_arrival;

typedef struct {
    td_server *server;
    atomic_size_t load; /* sockets that it holds, or is about to */

    /* For the loop's own thread only. */
    uv_loop_t uv;
    struct MHD_Daemon *daemon;
    uv_poll_t daemon_poll;
    uv_idle_t daemon_idle;
    uv_timer_t sweep_timer;
    td_node connections;
    uint64_t id_prefix, requests;

    /* The mail, all under its lock. */
    pthread_mutex_t mail_lock;
    td_node arrivals, finished;
    bool last_call;
    uv_async_t bell;

    uv_thread_t thread;
} td_loop;

typedef struct {
    td_loop *items;
    size_t count; /* of those that have started */
} td_loops;

/* For other threads. The loop frees the arrival. */
void td_loop_post_arrival(td_loop *loop, td_arrival *arrival);
/* The task's connection is resumed: it has its reply, or its turn to upload. */
void td_loop_post_finished(td_loop *loop, td_task *task);
/* Nothing more will arrive: the thread ends once its connections have. */
void td_loop_post_last_call(td_loop *loop);

/* For the loop's own thread. Oldest first, and NULL when there is no more. */
td_arrival *td_loop_take_arrival(td_loop *loop);
td_task *td_loop_take_finished(td_loop *loop);
/* Lets the loop end, if the last call has come and it has no sockets left. */
void td_loop_end_if_drained(td_loop *loop);

/* The sockets of all loops together. */
size_t td_loops_socket_count(const td_loops *loops);

/* Accepts connections on the main thread, and hands each to the loop that has fewest. One socket serves all loops, so
 * that they share the load evenly and a second instance on the port is an error. */
#pragma once

#include "server/runtime/server.h"

typedef struct {
    td_server *server;
    int socket;
    uv_poll_t poll;
    uv_timer_t pause;
    td_phrase url;
    bool is_loopback;
} td_listener;

/* --host and --port, for freeaddrinfo. */
td_status td_resolve_address(const td_config *config, struct addrinfo **found, td_error *err);

td_status td_listener_bind(td_listener *listener, td_server *server, td_error *err);
void td_listener_start(td_listener *listener, uv_loop_t *loop);
/* Takes in those that are already connected, and refuses the rest. */
void td_listener_close(td_listener *listener);

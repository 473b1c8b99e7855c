/* Accepts connections on the main thread, and hands each to the loop that has fewest. One socket serves all loops, so
 * that they share the load evenly and a second instance on the port is an error. */
#pragma once

#include "server/http/loop.h"

typedef struct {
    const td_config *config;
    const td_loops *loops;
    size_t most_connections;
    int socket;
    uv_poll_t poll;
    uv_timer_t pause;
    td_phrase url;
    bool is_loopback;
} td_listener;

td_status td_listener_bind(td_listener *listener, const td_config *config, td_error *err);
/* Once all else is open: lowers the limit on connections, if need be, to leave descriptors for a reload. */
td_status td_listener_fit_descriptors(td_listener *listener, td_error *err);
/* Accepts on the thread of `uv`. */
void td_listener_start(td_listener *listener, uv_loop_t *uv, const td_loops *loops);
/* Takes in those that are already connected, and refuses the rest. */
void td_listener_close(td_listener *listener);

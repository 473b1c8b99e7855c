/* A thread that joins a libuv loop to a libmicrohttpd daemon, and serves the sockets that it is handed. */
#pragma once

#include "server/http/loop.h"

td_status td_loop_start(td_loop *loop, td_server *server, td_error *err);
/* After td_loop_post_last_call. */
void td_loop_join(td_loop *loop);

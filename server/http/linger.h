/* Closing a socket with unread data resets it, and a client that is still writing then never reads its error. */
#pragma once

#include "server/http/loop.h"

/* Keeps the socket open after the daemon has closed it, and discards what arrives, until a few seconds of silence or
 * --request-timeout. */
void td_linger(td_loop *loop, int socket);

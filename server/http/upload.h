/* A request's body: when it may be read, and where it is kept. */
#pragma once

#include "server/http/connection.h"

/* Whether `size` more bytes must stay unread for now. If so, the connection is suspended until its turn comes. */
bool td_upload_waits(td_connection *connection, size_t size);
/* Keeps bytes that connection->received already counts. */
td_status td_upload_keep(td_connection *connection, const char *bytes, size_t size, td_error *err);
/* For the sweep: ends a wait that is too long, and takes the turn from a client that is too slow. */
void td_upload_check_turn(td_connection *connection, uint64_t now);

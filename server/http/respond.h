/* Sending an exchange's reply. */
#pragma once

#include "server/http/connection.h"

/* The usual way, once the whole request has been read. */
enum MHD_Result td_respond(td_connection *connection);

/* Before that, when libmicrohttpd cannot reply: writes an error straight to the socket, which is then to be closed. */
void td_respond_early(td_connection *connection);

/* libmicrohttpd's callbacks, which take a request through its phases. Their context is the td_loop. */
#pragma once

#include "server/http/connection.h"

void td_http_on_connection(void *context, struct MHD_Connection *handle, void **state,
                           enum MHD_ConnectionNotificationCode event);
void *td_http_on_first_line(void *context, const char *uri, struct MHD_Connection *handle);
enum MHD_Result td_http_on_request(void *context, struct MHD_Connection *handle, const char *path, const char *method,
                                   const char *version, const char *upload, size_t *upload_size, void **state);
void td_http_on_completed(void *context, struct MHD_Connection *handle, void **state,
                          enum MHD_RequestTerminationCode reason);

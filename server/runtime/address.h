/* Where the server listens, and so where a probe finds it. */
#pragma once

#include "config/config.h"

#include <netdb.h>

/* Resolves --host and --port. Pass the result to freeaddrinfo. */
td_status td_resolve_address(const td_config *config, struct addrinfo **found, td_error *err);

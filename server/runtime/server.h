/* What the server's threads share. The main thread accepts connections and handles signals; each loop's thread serves
 * the connections that it is handed; the pool runs what is too large to run there. */
#pragma once

#include "config/config.h"
#include "server/runtime/turns.h"
#include "server/runtime/workers.h"

typedef struct {
    const td_config *config;
    td_service *service;
    td_workers workers;
    td_turns turns;
    atomic_bool stopping; /* nothing more is accepted, and idle connections are closed */
} td_server;

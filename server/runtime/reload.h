/* SIGHUP and --watch. Loading has a thread of its own, so that neither a loop nor a worker waits for it. */
#pragma once

#include "server/runtime/server.h"
#include "server/runtime/watch.h"

#include <semaphore.h>

typedef struct {
    td_server *server;
    td_watch *watch; /* NULL without --watch */
    uv_thread_t thread;
    sem_t asked;
    atomic_bool pending, ending, ended;
} td_reloader;

/* Reads the files that the settings name, and puts them into service. What fails leaves the old in place. */
td_status td_refresh_service(const td_config *config, td_service *service, td_error *err);

td_status td_reloader_start(td_reloader *reloader, td_server *server, td_watch *watch, td_error *err);
void td_reloader_ask(td_reloader *reloader);
/* Starts no more reloads. True once the one that was running, if any, is over. */
bool td_reloader_wind_down(td_reloader *reloader);
void td_reloader_stop(td_reloader *reloader);

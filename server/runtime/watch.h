/* --watch: tells when the pipelines' folder has changed and come to rest.
 *
 * Changes are found by listing the files, which works through links and on network mounts, where events do not. Events
 * add what no listing shows: that a writer still has a file open. Half a vocabulary would load, and give wrong ids. */
#pragma once

#include "core/base/error.h"

#include <limits.h>

enum { TD_WATCH_INTERVAL_MS = 200, TD_WATCH_WRITERS = 64 };

typedef struct {
    int folder; /* inotify's number for it; 0 in a free slot */
    char name[NAME_MAX + 1];
    bool has_written; /* or it was only created */
} td_open_file;

typedef struct {
    const char *folder;
    int events;
    char *listing; /* of the last look: each file's path, identity, size and times */
    size_t listing_size;
    bool is_loaded, is_being_written;
    uint64_t changed_ms;
    td_open_file open_files[TD_WATCH_WRITERS];
    size_t next_slot;
} td_watch;

/* Call it before the first load, so that a change during that load is seen. */
td_status td_watch_start(td_watch *watch, const char *folder, td_error *err);
/* Call it every TD_WATCH_INTERVAL_MS. True once for each change, so a broken folder is tried only once. */
bool td_watch_is_due(td_watch *watch);
/* After a load that was due: whether the files changed meanwhile. If so, another load will be due. */
bool td_watch_was_disturbed(td_watch *watch);
void td_watch_stop(td_watch *watch);

#include "server/runtime/watch.h"

#include "core/io/file.h"
#include "core/stored/constants.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uv.h>

/* The wait for a writer ends, because truncate() and utimes() look like a write that no close follows. */
enum { REST_MS = 1000, LONGEST_STALL_MS = 60000 };
enum { WRITE_BEGINS = IN_CREATE | IN_MODIFY, WRITE_ENDS = IN_CLOSE_WRITE | IN_DELETE | IN_MOVED_FROM | IN_MOVED_TO };

static uint64_t now_ms(void) {
    return uv_hrtime() / 1000000;
}

static bool may_be_loaded(const char *name) {
    return td_has_extension(td_str(name), ".json") || td_is_constant_file(td_str(name));
}

static td_open_file *find_open_file(td_watch *watch, int folder, const char *name) {
    for (td_open_file *file = watch->open_files; file < watch->open_files + TD_WATCH_WRITERS; file++)
        if (file->folder == folder && strcmp(file->name, name) == 0) return file;
    return NULL;
}

static void note_event(td_watch *watch, const struct inotify_event *event) {
    if (event->mask & IN_Q_OVERFLOW) memset(watch->open_files, 0, sizeof watch->open_files);
    if (!event->len || !may_be_loaded(event->name)) return;
    td_open_file *file = find_open_file(watch, event->wd, event->name);
    if (event->mask & WRITE_ENDS) {
        if (file) file->folder = 0;
        return;
    }
    if (!file) {
        file = &watch->open_files[watch->next_slot++ % TD_WATCH_WRITERS];
        file->folder = event->wd;
        (void)snprintf(file->name, sizeof file->name, "%s", event->name);
    }
    file->has_written = event->mask & IN_MODIFY;
}

static void read_events(td_watch *watch) {
    _Alignas(struct inotify_event) char events[4096];
    for (ssize_t size; (size = read(watch->events, events, sizeof events)) > 0;)
        for (const char *at = events; at < events + size;) {
            const struct inotify_event *event = (const void *)at;
            note_event(watch, event);
            at += sizeof *event + event->len;
        }
}

static bool has_writer(td_watch *watch, const FTSENT *entry) {
    const td_open_file *file = find_open_file(watch, (int)entry->fts_parent->fts_number, entry->fts_name);
    if (!file || file->has_written) return file;
    /* A link is created too, and never closed. */
    struct stat own;
    return lstat(entry->fts_path, &own) == 0 && S_ISREG(own.st_mode) && own.st_nlink == 1 && own.st_size == 0;
}

/* A reload writes to the log, which must not cause the next. */
static bool is_own_output(const struct stat *file) {
    struct stat output;
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fstat(descriptor, &output) == 0 && output.st_dev == file->st_dev && output.st_ino == file->st_ino)
            return true;
    return false;
}

/* Hidden folders are such as .git, and a ConfigMap's ..data, whose files are reached by their links. */
static bool is_worth_entering(const FTSENT *entry, const char *root) {
    if (entry->fts_level == FTS_ROOTLEVEL) return true;
    char real[PATH_MAX];
    return entry->fts_name[0] != '.' && realpath(entry->fts_path, real) && td_is_inside_folder(real, root);
}

static void list_file(const FTSENT *entry, FILE *listing) {
    (void)fwrite(entry->fts_path, 1, entry->fts_pathlen + 1U, listing);
    if (entry->fts_info != FTS_F) return; /* such as a link that leads nowhere */
    const struct stat *about = entry->fts_statp;
    int64_t facts[] = {(int64_t)about->st_ino, about->st_size,        about->st_mtim.tv_sec,
                       about->st_mtim.tv_nsec, about->st_ctim.tv_sec, about->st_ctim.tv_nsec};
    (void)fwrite(facts, sizeof facts, 1, listing);
}

static void list_folder(td_watch *watch, FILE *listing) {
    char root[PATH_MAX];
    watch->is_being_written = false;
    FTS *walk = realpath(watch->folder, root) ? fts_open((char *[]){root, NULL}, FTS_LOGICAL, NULL) : NULL;
    if (!walk) return;
    (void)fputs(root, listing); /* so that an empty folder differs from none */
    for (FTSENT *entry; (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_D) {
            if (is_worth_entering(entry, root))
                entry->fts_number = inotify_add_watch(watch->events, entry->fts_path, WRITE_BEGINS | WRITE_ENDS);
            else
                fts_set(walk, entry, FTS_SKIP);
        } else if (may_be_loaded(entry->fts_name) && !(entry->fts_info == FTS_F && is_own_output(entry->fts_statp))) {
            list_file(entry, listing);
            watch->is_being_written |= has_writer(watch, entry);
        }
    }
    fts_close(walk);
}

/* With no memory for a listing, it leaves the change to the next look. */
static void look(td_watch *watch) {
    read_events(watch);
    char *listing = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&listing, &size);
    if (!stream) return;
    list_folder(watch, stream);
    bool is_listed = fclose(stream) == 0 && listing;
    if (!is_listed || (watch->listing && size == watch->listing_size && memcmp(listing, watch->listing, size) == 0)) {
        free(listing);
        return;
    }
    free(watch->listing);
    watch->listing = listing;
    watch->listing_size = size;
    watch->is_loaded = false;
    watch->changed_ms = now_ms();
}

td_status td_watch_start(td_watch *watch, const char *folder, td_error *err) {
    *watch = (td_watch){.folder = folder, .events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC)};
    if (watch->events < 0)
        return td_fail(err, TD_ERR_INTERNAL, NULL,
                       "--watch cannot start: %s; raise ulimit -n or fs.inotify.max_user_instances",
                       uv_strerror(-errno));
    look(watch);
    watch->is_loaded = true;
    return TD_OK;
}

bool td_watch_is_due(td_watch *watch) {
    look(watch);
    uint64_t rest_ms = watch->is_being_written ? LONGEST_STALL_MS : REST_MS;
    if (watch->is_loaded || now_ms() - watch->changed_ms < rest_ms) return false;
    memset(watch->open_files, 0, sizeof watch->open_files); /* a writer that has stalled is waited for only once */
    watch->is_loaded = true;
    return true;
}

bool td_watch_was_disturbed(td_watch *watch) {
    look(watch);
    return !watch->is_loaded;
}

void td_watch_stop(td_watch *watch) {
    close(watch->events);
    free(watch->listing);
}

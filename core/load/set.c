#include "core/load/set.h"

#include "core/io/file.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { ATTEMPTS = 3 };

/* Hidden entries are editors' files, and a ConfigMap's ..data. */
static int is_pipeline_file(const struct dirent *entry) {
    return entry->d_name[0] != '.' && td_has_extension(td_str(entry->d_name), ".json");
}

/* A name goes into URLs and metric labels. */
static td_status check_name(const char *file_name, td_error *err) {
    td_string name = {file_name, strlen(file_name) - strlen(".json")};
    if (name.size > TD_LONGEST_PIPELINE_NAME ||
        strspn(file_name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.") < name.size)
        return td_fail(err, TD_ERR_ARG, NULL, "a pipeline's name is at most %d letters, digits, '_', '-' and '.'",
                       TD_LONGEST_PIPELINE_NAME);
    return TD_OK;
}

static td_status load_all(td_pipeline_set *set, const char *folder, const char *real, struct dirent **files,
                          td_audience audience, td_error *err) {
    TD_NEW(td_stored, items, set->count, &set->arena, err);
    TD_NEW(td_string, names, set->count, &set->arena, err);
    set->items = items;
    td_file_cache loaded = {0};
    td_folder source = {.path = real, .loaded = &loaded};
    for (size_t i = 0; i < set->count; i++) {
        const char *file_name = files[i]->d_name;
        if (check_name(file_name, err) != TD_OK ||
            td_load_pipeline_for(audience, &items[i], &source, file_name, &set->arena, err) != TD_OK)
            return td_error_within(err, "%s/%s", folder, td_excerpt(td_str(file_name)).text);
        names[i] = td_str(items[i].name);
    }
    int64_t repeated;
    TD_TRY(td_index_build_names(&set->names, names, set->count, &repeated, &set->arena, err));
    if (repeated < 0) return TD_OK;
    return td_fail(err, TD_ERR_ARG, NULL, "%s has two files for the pipeline %s", folder, items[repeated].name);
}

static td_status load_once(td_pipeline_set *set, const char *folder, td_limit_names names, td_audience audience,
                           td_error *err) {
    char real[PATH_MAX];
    struct dirent **files;
    int count = realpath(folder, real) ? scandir(real, &files, is_pipeline_file, alphasort) : -1;
    if (count < 0) return td_fail_to_read(folder, err);
    set->count = (size_t)count;
    td_memory_init(&set->memory, SIZE_MAX / 2, 0);
    set->memory.names = names;
    set->arena = td_arena_make(&set->memory, SIZE_MAX);
    td_status status = load_all(set, folder, real, files, audience, err);
    while (count--) free(files[count]);
    free(files);
    return status;
}

/* Kubernetes updates a ConfigMap by pointing ..data at a new folder. */
static ino_t generation_of(const char *folder) {
    char path[PATH_MAX];
    struct stat about;
    (void)snprintf(path, sizeof path, "%s/..data", folder);
    return stat(path, &about) == 0 ? about.st_ino : 0;
}

td_status td_pipeline_set_from_folder(td_pipeline_set *set, const char *folder, td_limit_names names,
                                      td_audience audience, td_error *err) {
    *set = (td_pipeline_set){0};
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        ino_t generation = generation_of(folder);
        td_status status = load_once(set, folder, names, audience, err);
        bool steady = generation == generation_of(folder); /* or the files may be of two versions */
        if (steady && status == TD_OK) return TD_OK;
        td_pipeline_set_release(set);
        if (steady) return status;
    }
    return td_fail(err, TD_ERR_BUSY, NULL, "%s keeps changing while it is read", folder);
}

void td_pipeline_set_release(td_pipeline_set *set) {
    td_arena_release(&set->arena);
    *set = (td_pipeline_set){0};
}

const td_stored *td_pipeline_set_find(const td_pipeline_set *set, td_string name) {
    int64_t position = set->count ? td_index_find(&set->names, name) : -1;
    return position < 0 ? NULL : &set->items[position];
}

td_hint td_pipeline_set_hint(const td_pipeline_set *set, td_string typed) {
    td_hint hint = {.typed = typed};
    for (size_t i = 0; i < set->count; i++) td_hint_offer(&hint, td_str(set->items[i].name));
    return hint;
}

/* All the pipelines of a folder, loaded together. A request holds the set that it started with, so a reload can swap
 * in another at any time. */
#pragma once

#include "core/stored/stored.h"

typedef struct td_pipeline_set {
    atomic_size_t holders;
    td_memory memory; /* apart from the requests' */
    td_arena arena;
    td_stored *items; /* sorted by name */
    size_t count;
    td_index names;
} td_pipeline_set;

/* The caller holds the result. Messages name the file. */
td_status td_pipeline_set_load(td_pipeline_set **set, const char *folder, td_limit_names names, td_error *err);
/* These two take NULL as an empty set. */
void td_pipeline_set_release(td_pipeline_set *set);
const td_stored *td_pipeline_set_find(const td_pipeline_set *set, td_string name);

/* All the pipelines of a folder, loaded together. */
#pragma once

#include "core/base/names.h"
#include "core/load/audience.h"

/* It points into itself, so it must not move. All zeros is an empty set. */
typedef struct {
    td_memory memory; /* apart from the jobs' */
    td_arena arena;
    td_stored *items; /* sorted by name */
    size_t count;
    td_index names;
} td_pipeline_set;

/* Messages name the file. After a failure the set is empty. */
td_status td_pipeline_set_from_folder(td_pipeline_set *set, const char *folder, td_limit_names names,
                                      td_audience audience, td_error *err);
void td_pipeline_set_release(td_pipeline_set *set);

/* NULL if there is none of that name. */
const td_stored *td_pipeline_set_find(const td_pipeline_set *set, td_string name);
/* A hint that has been offered every name. */
td_hint td_pipeline_set_hint(const td_pipeline_set *set, td_string typed);

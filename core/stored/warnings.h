/* Finds what loads in a pipeline, but is probably not what its author meant. */
#pragma once

#include "core/pipeline/pipeline.h"

/* Each is one line, with the cause and what mends it. */
typedef struct {
    const char *const *items;
    size_t count;
    const char *const *concealed; /* the same, with no value of a constant */
} td_warnings;

/* `pipeline` was compiled from `source`. Refuses what is almost surely a mistake, unless the file has checks. */
td_status td_warnings_find(td_warnings *warnings, const td_pipeline *pipeline, const td_pipeline_source *source,
                           bool has_checks, td_arena *arena, td_error *err);

/* Adds one that quotes no value. */
td_status td_warnings_add(td_warnings *warnings, const char *text, td_arena *arena, td_error *err);

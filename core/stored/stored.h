/* A pipeline from a file. Read-only once loaded, but for its counters. */
#pragma once

#include "core/pipeline/pipeline.h"
#include "core/stored/declaration.h"

enum { TD_PIPELINE_FORMAT = 1, TD_LONGEST_PIPELINE_NAME = 128 };

typedef struct {
    const char *name;
    td_string description, example;
    char version[17]; /* a digest of the file and its constants' files */
    bool ignores_extra_fields;
    const td_declaration *inputs;
    size_t input_count;
    td_index input_names;
    td_pipeline pipeline;
    atomic_uint_least64_t *misses; /* for each step, keys that were not in its vocabulary */
    struct td_series *series;
} td_stored;

/* Loads `file_name` from `folder`, which is a real path. */
td_status td_stored_load(td_stored *stored, const char *folder, const char *file_name, td_arena *arena, td_error *err);

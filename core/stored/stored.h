/* A pipeline from a file. Read-only once loaded, but for its counters. */
#pragma once

#include "core/pipeline/pipeline.h"
#include "core/stored/folder.h"
#include "core/stored/paths.h"
#include "core/stored/warnings.h"

enum { TD_PIPELINE_FORMAT = 1, TD_LONGEST_PIPELINE_NAME = 128 };

typedef struct {
    const char *name;
    td_string description;
    td_string example, metadata, checks; /* as JSON; NULL bytes if the file has none */
    char version[17];                    /* a digest of `files` */
    bool ignores_extra_fields;
    bool row_wise; /* each input and output has a row for each record, which depends on that record alone */
    const td_declaration *inputs;
    size_t input_count;
    td_index input_names;
    td_paths paths;
    td_pipeline pipeline;
    td_warnings warnings;
    td_folder files;                      /* its own file and then its constants', from which it can be loaded again */
    atomic_uint_least64_t *misses;        /* for each of the pipeline's miss_counters */
    atomic_uint_least64_t *defaults_used; /* for each input */
    atomic_uint_least64_t *out_of_range;  /* for each input */
    atomic_uint_least64_t *records;
    atomic_uint_least64_t *work_per_byte; /* of a body, in the last large job: see td_job_foresee */
} td_stored;

/* Reads and compiles the pipeline NAME from NAME.json in the folder. All that it needs is then in the arena.
 * Its checks are not run: see td_load_pipeline. */
td_status td_stored_compile(td_stored *stored, const td_folder *folder, const char *file_name, td_arena *arena,
                            td_error *err);
/* The same from the files that `stored` keeps, with operators that take the place of the registry's. */
td_status td_stored_compile_again(td_stored *copy, const td_stored *stored, const td_op *const *own_ops,
                                  td_arena *arena, td_error *err);

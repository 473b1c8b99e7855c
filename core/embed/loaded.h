/* A pipeline that is loaded into the caller's process, with memory of its own. Threads share it, and it survives a
 * fork. */
#pragma once

#include "core/stored/stored.h"

typedef struct td_loaded td_loaded;

/* Both run the pipeline's checks. Their errors are final. */
td_status td_loaded_from_path(const char *path, td_loaded **out, td_error *err);
/* Copies the files. The first is the pipeline's own, NAME.json. */
td_status td_loaded_from_files(const td_named_file *files, size_t count, td_loaded **out, td_error *err);

/* The same pipeline with only these outputs. It borrows from `whole`, which must outlive it. */
td_status td_loaded_narrow(const td_loaded *whole, const td_string *labels, size_t count, td_loaded **out,
                           td_error *err);

/* Its `files` are all that td_loaded_from_files needs to load it again. */
const td_stored *td_loaded_stored(const td_loaded *loaded);
/* JSON, followed by a NUL: what td_write_pipeline_description writes, and "warnings". */
td_string td_loaded_description(const td_loaded *loaded);

/* Only once all its runs have ended. Releasing NULL does nothing. */
void td_loaded_release(td_loaded *loaded);

/* Loads a pipeline for those who have its file, or for those who may not know its constants. */
#pragma once

#include "core/stored/stored.h"

typedef enum { TD_FOR_CALLERS, TD_FOR_OWNER } td_audience;

/* As td_load_pipeline. For callers, the pipeline hides its constants (see secrecy.h), and so do its warnings and the
 * error of a file that does not load, which go to a log. */
td_status td_load_pipeline_for(td_audience audience, td_stored *stored, const td_folder *folder, const char *file_name,
                               td_arena *arena, td_error *err);

/* The way to load a pipeline for use: it must compile, and give the answers that its file lists. */
#pragma once

#include "core/stored/stored.h"

/* td_stored_compile, and then the file's checks. Those have memory and time of their own, and leave no count behind. */
td_status td_load_pipeline(td_stored *stored, const td_folder *folder, const char *file_name, td_arena *arena,
                           td_error *err);

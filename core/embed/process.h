/* What all the pipelines and runs of a process share. */
#pragma once

#include "core/memory/arena.h"

/* The first call selects the kernels. Each gives an arena with no deadline, whose limit only stops the absurd. */
td_arena td_process_run_arena(void);
/* Its blocks are not cached, since they come and go once. */
td_arena td_process_pipeline_arena(void);

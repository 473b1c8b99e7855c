/* Takes the variables in a runner's first slots through all the actions of a plan. */
#pragma once

#include "core/pipeline/pipeline.h"
#include "core/pipeline/sifting.h"

/* `sifter` is NULL if a bad record ends the run. `misses` is as for td_pipeline_run. */
td_status td_follow_plan(const td_runner *runner, const td_pipeline *pipeline, td_sifter *sifter, uint64_t *misses);

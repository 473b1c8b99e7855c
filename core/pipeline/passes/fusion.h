/* Spares the copies of a one-hot. Every step still runs, in its turn, so each error comes from the step that it would.
 *
 * A one-hot of ones that only a Cast reads is written in the Cast's dtype, which leaves the Cast nothing to do.
 *
 * A one-hot that only a Concat reads, directly or through such a Cast, is a part of that join. The first part allocates
 * the whole join as zeros, each part marks its own columns, and the Concat copies only its other inputs. A part's
 * tensor has the join's pitch between its rows, which no tensor can say: so nothing else may read its elements. */
#pragma once

#include "core/pipeline/pipeline.h"

/* Changes the steps of a pipeline that is otherwise compiled. */
td_status td_fuse_steps(td_pipeline *pipeline, td_arena *arena, td_error *err);

/* Makes a copy of one of the pipeline's steps give an output of its own again. */
void td_unfuse_step(td_step *copy, const td_pipeline *pipeline);

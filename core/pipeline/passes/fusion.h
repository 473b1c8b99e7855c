/* Passes that spare the copies of a marker, such as a one-hot: see core/op/join.h. Every step still runs, in its turn,
 * so each error comes from the step that it would. */
#pragma once

#include "core/pipeline/passes/plan.h"

/* A marker of ones that only a Cast reads writes in the Cast's dtype, which leaves the Cast nothing to do. */
td_status td_fuse_casts(td_plan *plan, td_arena *arena, td_error *err);

/* A marker that only a Concat reads, directly or through such a Cast, writes into that join. The first one allocates
 * the whole join as zeros, each marks its own columns, and the Concat copies only its other inputs. Such a marker's
 * tensor has the join's pitch between its rows, which no tensor can say: so nothing else may read its elements. */
td_status td_fuse_joins(td_plan *plan, td_arena *arena, td_error *err);

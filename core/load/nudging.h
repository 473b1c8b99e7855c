/* Shows what a pipeline would give if the last bits of its approximate operators were others, as they may be in the
 * library or the release that a check's answer came from. */
#pragma once

#include "core/stored/stored.h"

enum { TD_NUDGE_COUNT = 18 };

typedef struct {
    td_stored stored;
    unsigned nudge; /* below TD_NUDGE_COUNT: the way in which the next run moves each approximate result */
} td_nudged;

bool td_is_transcendental(const td_op *op);
bool td_has_approximate_step(const td_pipeline *pipeline);

/* Compiles the files of `stored` again, with operators that follow `nudged->nudge`. So `nudged` must not move. */
td_status td_nudged_compile(td_nudged *nudged, const td_stored *stored, td_arena *arena, td_error *err);

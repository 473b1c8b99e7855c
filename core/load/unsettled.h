/* Finds the edges in an export that the last bits of a transcendental function can cross.
 *
 * A fitted edge often lies on a training row, and so on the very value of a Log before it. An export whose metadata
 * says "settled" reads the side off the function's input. One that does not has the library's side only where the
 * engine has the library's last bit. */
#pragma once

#include "core/stored/stored.h"

typedef struct {
    const bool *is_past_edge; /* for each slot; NULL if the file is no such export, or has no such edge */
    size_t function, edge;    /* the steps of the first */
} td_unsettled;

td_status td_unsettled_find(td_unsettled *unsettled, const td_stored *stored, td_arena *arena, td_error *err);

/* Which memory each tensor of a run keeps alive. It is worked out from addresses after each step, so an operator may
 * allocate as it likes and return any view of its inputs: what its outputs point to stays, and the rest goes.
 *
 * A block's `holders` counts the holdings that name it. A block made during the run is dropped once that is 0 and small
 * allocations are no longer cut from it. Older blocks (the request, constants) are never named, and never dropped. */
#pragma once

#include "core/tensor/tensor.h"

/* Any of these may be NULL. */
typedef struct {
    td_block *data, *offsets;
    td_block **text; /* the blocks that its strings point into */
    size_t text_count;
    td_block *text_list; /* the block that `text` itself lies in */
} td_holding;

/* The memory that one step's outputs can point into: what it allocated, and what its inputs hold. */
typedef struct {
    td_arena *arena;
    uint64_t first_of_step; /* the serial of its first block */
    td_block *shared;       /* the arena's when the step began, if it was made during the run */
    size_t shared_used;
    const td_resource *resources; /* the arena's when the step began */

    const td_holding *holdings; /* input i has holdings[slots[i]] */
    const size_t *slots;
    size_t input_count;
} td_scope;

/* Call it just before the step, and then set the inputs. `first_of_run` is the serial of the first block of the run. */
td_scope td_scope_open(td_arena *arena, uint64_t first_of_run);
/* Makes `holding` keep what one of the step's outputs points to. */
td_status td_scope_hold(const td_scope *scope, const td_tensor *output, td_holding *holding, td_error *err);
/* Releases all that the step made and no output holds. */
void td_scope_close(const td_scope *scope);

/* Leaves the holding's text in the arena for good, for strings that have been copied out of its tensor. */
static inline void td_holding_keep_text(td_holding *holding) {
    holding->text_count = 0;
}

/* Empties the holding, and drops the blocks that it was the last to hold. */
void td_holding_release(td_holding *holding, td_arena *arena);

/* NumPy's broadcasting, for every operator that has it. A ragged operand counts as the [B,L,...] that it would be in
 * an even batch; the others repeat over both B and L, or have its lengths. */
#pragma once

#include "core/op/sizes.h"
#include "core/op/track.h"
#include "core/tensor/strided.h"

/* Sets the output's `ragged`, rank and sizes. */
td_status td_broadcast_infer(td_call *call);
/* Sets the output's shape and lengths. */
td_status td_broadcast_shape(td_call *call);
/* The check of rows: all the records go to one axis, along which any constant repeats. */
td_status td_track_broadcast(td_track *track);

/* Grows the shape of `result` so that `operand` broadcasts to it. False if they clash. */
bool td_broadcast_join(td_tensor *result, const td_tensor *operand);
/* The same for a type, which has its final rank already. A clash is left for the run to find. */
void td_broadcast_sizes(td_tensor *type, const td_tensor *operand);
/* `operand` in the shape of `result`, to which it broadcasts: an axis that repeats has a stride of 0. */
td_strided td_broadcast_view(const td_tensor *result, const td_tensor *operand);
/* Fills the output with `operand`, which broadcasts to its shape. */
td_status td_broadcast_copy(td_call *call, const td_tensor *operand);

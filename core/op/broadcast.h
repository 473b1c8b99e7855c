/* NumPy's broadcasting, for every operator that has it. A ragged operand counts as the [B,L,...] that it would be in
 * an even batch; the others repeat over both B and L, or have its lengths. */
#pragma once

#include "core/op/op.h"

enum { TD_MAX_OPERANDS = 3 };

/* Computes `count` results from as many contiguous elements of each operand; an omitted one is NULL. Returns `count`,
 * or the position of the first element that it refuses. */
typedef size_t td_elementwise(void *restrict out, const void *restrict first, const void *restrict second,
                              const void *restrict third, size_t count);

/* Explains a refusal, given which element of each input it was. */
typedef td_status td_refusal(td_call *call, const size_t *elements);

/* Sets the output's `ragged` and rank. */
td_status td_broadcast_infer(td_call *call);
/* Sets the output's shape and lengths. */
td_status td_broadcast_shape(td_call *call);
/* Shapes, allocates and fills the output from all the inputs. `refuse` may be NULL if the kernel never does. */
td_status td_broadcast_run(td_call *call, td_elementwise *kernel, td_refusal *refuse);

/* Grows the shape of `result` so that `operand` broadcasts to it. False if they clash. */
bool td_broadcast_join(td_tensor *result, const td_tensor *operand);
/* Fills `result` with `operand`, which broadcasts to its shape. */
void td_broadcast_copy(const td_tensor *result, const td_tensor *operand);

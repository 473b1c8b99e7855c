/* What the binary formats share: raw elements, and ragged tensors as NAME with NAME.lengths or NAME.offsets. */
#pragma once

#include "core/job/job.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the binary formats are read and written in place");

/* Gives a tensor, whose dtype and shape are set, the little-endian elements in `bytes`: in place if they are aligned.
 * Their size must fit exactly; `what` names the tensor in messages. */
td_status td_adopt_bytes(td_tensor *tensor, td_string bytes, const char *what, const td_place *place, td_arena *arena,
                         td_error *err);

/* NAME, for NAME.lengths and NAME.offsets; any other name as it is. */
td_string td_without_ragged_suffix(td_string name);

/* Folds each NAME.lengths and NAME.offsets among the job's inputs into NAME. */
td_status td_join_ragged_inputs(td_job *job);
/* Makes the job's outputs dense, with NAME.lengths after each ragged one. */
td_status td_split_ragged_outputs(td_job *job);

/* An output's buffer that outlives its run, its inputs and its pipeline, and pins little more than its own size. */
#pragma once

#include "core/embed/run.h"
#include "core/rows/arrow/abi.h"

typedef struct td_kept td_kept;

/* A smaller buffer is copied to the heap, since a process may have only so many mappings. */
enum { TD_KEPT_BLOCK_FROM = 64 << 10 };

/* Takes the arena's block if `data` about fills one, and else copies. `data` stays readable until td_run_end.
 * No two kept buffers share a byte, so each may be written to once the run has ended. Only these bytes are kept, and
 * not the text that strings point to. */
td_status td_run_keep(td_run *run, const void *data, size_t size, td_kept **out);
/* The result of an executed run as td_write_arrow gives it, with every buffer kept. */
td_status td_run_to_arrow(td_run *run, struct ArrowSchema *schema, struct ArrowArray *array);

/* Never NULL, and aligned to 16 bytes. */
void *td_kept_data(const td_kept *kept);
/* On any thread. Releasing NULL does nothing. */
void td_kept_release(td_kept *kept);

/* A part of an output that outlives its run, its inputs and its pipeline, and pins little more than its own size. */
#pragma once

#include "core/embed/run.h"

typedef struct td_kept td_kept;

/* A smaller part is copied to the heap, since a process may have only so many mappings. */
enum { TD_KEPT_BLOCK_FROM = 64 << 10 };

/* Takes the arena's block if `data` about fills one, and else copies. `data` stays readable until td_run_end.
 * No two kept parts share a byte, so each may be written to once the run has ended. Only these bytes are kept, and not
 * the text that strings point to. */
td_status td_run_keep(td_run *run, const void *data, size_t size, td_kept **out);
/* Never NULL, and aligned to 16 bytes. */
void *td_kept_data(const td_kept *kept);
/* On any thread. Releasing NULL does nothing. */
void td_kept_release(td_kept *kept);

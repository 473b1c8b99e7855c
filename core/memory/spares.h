/* For a loop that repeats its allocations. A small block that an arena drops waits, still paid for, for an allocation
 * of its very size, which then takes no lock that threads share. */
#pragma once

#include "core/memory/memory.h"

enum { TD_MOST_SPARES = 8 };

typedef struct td_spares {
    td_memory *memory;
    size_t *used; /* the arena's count of its bytes, which also tells it from other arenas */
    td_block *blocks[TD_MOST_SPARES];
    size_t count;
    struct td_spares *outer; /* the thread's before these: a poll's callback may start a run of its own */
} td_spares;

/* Both are called on one thread. The second releases the spares. */
void td_spares_start(td_spares *spares, td_memory *memory, size_t *used);
void td_spares_end(td_spares *spares);

/* Whether a block that the arena has detached has become a spare. */
bool td_spares_add(const size_t *used, td_block *block);
/* NULL if the arena has no spare of that size. */
td_block *td_spares_take(const size_t *used, size_t size);

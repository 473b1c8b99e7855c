#include "core/memory/spares.h"

#include "core/memory/poison.h"

enum { LARGEST_SPARE = 256 << 10 };

static _Thread_local td_spares *of_thread;

static td_block *remove_spare(td_spares *spares, size_t position) {
    td_block *block = spares->blocks[position];
    spares->blocks[position] = spares->blocks[--spares->count];
    return block;
}

static void release_spare(td_spares *spares, size_t position) {
    td_block *block = remove_spare(spares, position);
    *spares->used -= block->paid;
    td_memory_give(spares->memory, block);
}

void td_spares_start(td_spares *spares, td_memory *memory, size_t *used) {
    *spares = (td_spares){.memory = memory, .outer = of_thread};
    spares->used = used;
    of_thread = spares;
}

void td_spares_end(td_spares *spares) {
    while (spares->count) release_spare(spares, 0);
    of_thread = spares->outer;
}

bool td_spares_add(const size_t *used, td_block *block) {
    td_spares *spares = of_thread;
    if (!spares || spares->used != used || block->mapped > LARGEST_SPARE) return false;
    if (spares->count == TD_MOST_SPARES) release_spare(spares, block->serial % TD_MOST_SPARES); /* any will do */
    TD_POISON(block->bytes, block->paid - sizeof *block);
    spares->blocks[spares->count++] = block;
    *spares->used += block->paid;
    return true;
}

/* The last was dropped last, and so is the likeliest to be in the cache. */
td_block *td_spares_take(const size_t *used, size_t size) {
    td_spares *spares = of_thread;
    if (!spares || spares->used != used) return NULL;
    for (size_t i = spares->count; i-- > 0;) {
        if (spares->blocks[i]->paid != sizeof(td_block) + size) continue;
        TD_UNPOISON(spares->blocks[i]->bytes, size);
        return remove_spare(spares, i);
    }
    return NULL;
}

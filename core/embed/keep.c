#include "core/embed/keep.h"

#include <stdlib.h>

enum { ALIGNMENT = 16, COPY_PIECE = 1 << 20 };

struct td_kept {
    atomic_int references; /* the caller's, and the run's while it may still read the block */
    td_memory *memory;
    td_block *block; /* NULL if the data is in `copy` */
    void *data;
    _Alignas(ALIGNMENT) char copy[];
};

static td_status make(td_run *run, size_t copy_size, td_kept **out) {
    td_kept *kept = malloc(sizeof *kept + copy_size);
    if (!kept) return td_fail(&run->err, TD_ERR_BUSY, NULL, "the system has no memory for an output");
    *kept = (td_kept){.references = 1, .memory = run->arena.memory, .data = kept->copy};
    *out = kept;
    return TD_OK;
}

/* The arena's block that holds these bytes and not many more, or NULL. */
static td_block *block_filled_by(const td_arena *arena, const void *data, size_t size) {
    if ((uintptr_t)data % ALIGNMENT) return NULL;
    for (td_block *block = arena->newest; block; block = block->older)
        if ((uintptr_t)data - (uintptr_t)block < block->paid) return block->resident <= size + size / 2 ? block : NULL;
    return NULL;
}

static void release_for_run(void *kept) {
    td_kept_release(kept);
}

static td_status take_block(td_run *run, td_block *block, const void *data, td_kept **out) {
    td_kept *kept;
    TD_TRY(make(run, 0, &kept));
    TD_TRY(td_arena_adopt(&run->arena, kept, release_for_run, 0, &run->err));
    td_arena_detach(&run->arena, block);
    kept->references++;
    kept->block = block;
    kept->data = (void *)data;
    *out = kept;
    return TD_OK;
}

static td_status copy_to_block(td_run *run, const char *data, size_t size, td_kept **out) {
    char *copy = td_arena_alloc(&run->arena, size, 1, &run->err);
    if (!copy) return td_failure(&run->err);
    td_block *block = run->arena.newest;
    for (size_t done = 0; done < size; done += COPY_PIECE) {
        TD_TRY(td_work_poll(&run->arena.work, &run->err));
        memcpy(copy + done, data + done, size - done < COPY_PIECE ? size - done : COPY_PIECE);
    }
    return take_block(run, block, copy, out);
}

td_status td_run_keep(td_run *run, const void *data, size_t size, td_kept **out) {
    if (size >= TD_KEPT_BLOCK_FROM) {
        td_block *block = block_filled_by(&run->arena, data, size);
        return block ? take_block(run, block, data, out) : copy_to_block(run, data, size, out);
    }
    TD_TRY(make(run, size, out));
    if (size) memcpy((*out)->copy, data, size);
    return TD_OK;
}

void *td_kept_data(const td_kept *kept) {
    return kept->data;
}

void td_kept_release(td_kept *kept) {
    if (!kept || atomic_fetch_sub(&kept->references, 1) > 1) return;
    if (kept->block) td_memory_give(kept->memory, kept->block);
    free(kept);
}

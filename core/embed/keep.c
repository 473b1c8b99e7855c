#include "core/embed/keep.h"

#include "core/reply/arrow_result.h"

#include <stdlib.h>

enum { ALIGNMENT = 16, COPY_PIECE = 1 << 20 };

struct td_kept {
    atomic_int references; /* the caller's, and the run's while it may still read the block */
    td_memory *memory;
    td_block *block; /* NULL if the data is in `copy` */
    void *data;
    _Alignas(ALIGNMENT) char copy[];
};

static td_status make(td_arena *arena, size_t copy_size, td_kept **out, td_error *err) {
    td_kept *kept = malloc(sizeof *kept + copy_size);
    if (!kept) return td_fail(err, TD_ERR_BUSY, NULL, "the system has no memory for an output");
    *kept = (td_kept){.references = 1, .memory = arena->memory, .data = kept->copy};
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

static void release(void *kept) {
    td_kept_release(kept);
}

static td_status take_block(td_arena *arena, td_block *block, const void *data, td_kept **out, td_error *err) {
    td_kept *kept;
    TD_TRY(make(arena, 0, &kept, err));
    TD_TRY(td_arena_adopt(arena, kept, release, 0, err));
    td_arena_detach(arena, block);
    kept->references++;
    kept->block = block;
    kept->data = (void *)data;
    *out = kept;
    return TD_OK;
}

static td_status copy_to_block(td_arena *arena, const char *data, size_t size, td_kept **out, td_error *err) {
    char *copy = td_arena_alloc(arena, size, 1, err);
    if (!copy) return td_failure(err);
    td_block *block = arena->newest;
    for (size_t done = 0; done < size; done += COPY_PIECE) {
        TD_TRY(td_work_poll(&arena->work, err));
        memcpy(copy + done, data + done, size - done < COPY_PIECE ? size - done : COPY_PIECE);
    }
    return take_block(arena, block, copy, out, err);
}

static td_status keep(td_arena *arena, const void *data, size_t size, td_kept **out, td_error *err) {
    if (size >= TD_KEPT_BLOCK_FROM) {
        td_block *block = block_filled_by(arena, data, size);
        return block ? take_block(arena, block, data, out, err) : copy_to_block(arena, data, size, out, err);
    }
    TD_TRY(make(arena, size, out, err));
    if (size) memcpy((*out)->copy, data, size);
    return TD_OK;
}

td_status td_run_keep(td_run *run, const void *data, size_t size, td_kept **out) {
    return keep(&run->arena, data, size, out, &run->err);
}

static td_status keep_for_arrow(td_arena *arena, const void *data, size_t size, td_arrow_buffer *buffer,
                                td_error *err) {
    td_kept *kept;
    TD_TRY(keep(arena, data, size, &kept, err));
    *buffer = (td_arrow_buffer){kept->data, kept, release};
    return TD_OK;
}

td_status td_run_to_arrow(td_run *run, struct ArrowSchema *schema, struct ArrowArray *array) {
    const td_stored *stored = run->job.inputs.stored;
    td_layout layout = stored && stored->row_wise ? TD_LAYOUT_RECORDS : TD_LAYOUT_NESTED;
    td_arrow_writer writer = {&run->arena, &run->err, keep_for_arrow, run->job.inputs.options.first_record};
    return td_write_arrow(writer, &run->result, layout, (td_arrow_node){schema, array});
}

void *td_kept_data(const td_kept *kept) {
    return kept->data;
}

void td_kept_release(td_kept *kept) {
    if (!kept || atomic_fetch_sub(&kept->references, 1) > 1) return;
    if (kept->block) td_memory_give(kept->memory, kept->block);
    free(kept);
}

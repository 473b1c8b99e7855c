/* One job's memory. Everything is charged before it is taken and ends with td_arena_release, so an early return leaks
 * nothing. Memory arrives dirty: whoever allocates writes every byte that can reach a reply. */
#pragma once

#include "core/memory/memory.h"
#include "core/memory/work.h"

typedef struct td_resource td_resource;

typedef struct {
    td_memory *memory;
    size_t limit, used;
    td_work work;     /* the job's, kept here since it goes wherever the arena goes. Allocating charges it */
    td_block *newest; /* of a list in the order of their serials */
    uint64_t serial;  /* of the next block */
    td_block *shared; /* the block that small allocations are being cut from, or NULL */
    size_t shared_used;
    td_resource *resources; /* the newest first */
} td_arena;

/* With no limit on its work. */
td_arena td_arena_make(td_memory *memory, size_t limit);
void td_arena_release(td_arena *arena);
/* Releases what was allocated or adopted since `mark` was copied from the arena, and takes back the work charged. */
void td_arena_rewind(td_arena *arena, const td_arena *mark);

/* The same, but the work stays charged: it has been done. */
static inline void td_arena_free_since(td_arena *arena, const td_arena *mark) {
    uint64_t charged = arena->work.charged;
    td_arena_rewind(arena, mark);
    arena->work.charged = charged;
}

/* Room for `count` items, aligned to 16 bytes and never NULL; or NULL, with the cause in `err`. */
void *td_arena_alloc(td_arena *arena, size_t count, size_t item_size, td_error *err);
void *td_arena_zeroed(td_arena *arena, size_t count, size_t item_size, td_error *err);

/* Room for the bytes of strings. After a step, it lasts for as long as a live tensor's strings point into it. */
static inline char *td_arena_alloc_text(td_arena *arena, size_t size, td_error *err) {
    return td_arena_alloc(arena, size, 1, err);
}

/* Declares `name` as `count` zeroed items of `type`, or returns the failure. */
#define TD_NEW(type, name, count, arena, err)                                                                          \
    type *name = td_arena_zeroed(arena, count, sizeof(type), err); /* NOLINT(bugprone-macro-parentheses) */            \
    if (!(name)) return td_failure(err)

/* Takes over something that lives outside the arena, such as a compiled pattern, and counts `bytes` of memory for it.
 * `destroy` runs exactly once: on a release, on a rewind to before this call, or at once if this call fails. */
td_status td_arena_adopt(td_arena *arena, void *object, void (*destroy)(void *), size_t bytes, td_error *err);
/* Destroys what was adopted since arena->resources was `kept`, the newest first. */
void td_arena_destroy_since(td_arena *arena, const td_resource *kept);

/* Whether one allocation of `bytes` is within the job's own limit. */
bool td_arena_has_room(const td_arena *arena, uint64_t bytes);
/* Fails now if `bytes` more could never be allocated. */
td_status td_arena_foresee(td_arena *arena, uint64_t bytes, td_error *err);
/* Charges the work of reading or writing `bytes`. They may be no more than the memory limit, as if they were copied:
 * views and repeated strings can show far more than they take. */
td_status td_arena_charge_bytes(td_arena *arena, uint64_t bytes, td_error *err);

/* A block that costs only what td_arena_pay is told has been filled. */
td_block *td_arena_reserve(td_arena *arena, size_t capacity, td_error *err);
td_status td_arena_pay(td_arena *arena, td_block *block, size_t filled, td_error *err);
/* Takes a block out of the arena, still paid for: the caller ends it with td_memory_give. Not arena->shared. */
void td_arena_detach(td_arena *arena, td_block *block);
/* Releases one block early. It must not be arena->shared. */
void td_arena_drop(td_arena *arena, td_block *block);

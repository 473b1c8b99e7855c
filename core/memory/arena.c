#include "core/memory/arena.h"

#include "core/memory/poison.h"
#include "core/memory/spares.h"

#include <inttypes.h>

enum {
    SHARED_BLOCK = (16 << 10) - sizeof(td_block),
    OWN_BLOCK_FROM = 8 << 10,
    ALIGNMENT = 16,
};

/* Keeps every later sum of sizes far from wrapping. */
#define LARGEST_LIMIT ((size_t)1 << 46)

struct td_resource {
    td_resource *older;
    void *object;
    void (*destroy)(void *);
    size_t bytes;
};

td_arena td_arena_make(td_memory *memory, size_t limit) {
    return (td_arena){.memory = memory,
                      .limit = limit < LARGEST_LIMIT ? limit : LARGEST_LIMIT,
                      .work = td_work_make(memory->names.timeout)};
}

/* A job's limit is cut down to the shared one, which is then the one to raise. */
static const char *name_of_limit(const td_arena *arena) {
    const td_memory *memory = arena->memory;
    return arena->limit < memory->limit ? memory->names.request_memory : memory->names.memory;
}

bool td_arena_has_room(const td_arena *arena, uint64_t bytes) {
    uint64_t capacity = bytes < OWN_BLOCK_FROM ? SHARED_BLOCK : bytes;
    return td_size_add(capacity, sizeof(td_block)) <= arena->limit - arena->used;
}

td_status td_arena_foresee(td_arena *arena, uint64_t bytes, td_error *err) {
    if (bytes <= arena->limit - arena->used) return TD_OK;
    return td_fail(err, TD_ERR_TOO_LARGE, NULL, "the request needs at least %" PRIu64 " bytes of memory, but " TD_PLAIN,
                   td_size_add(bytes, arena->used), td_phrase_of("%s is %zu", name_of_limit(arena), arena->limit).text);
}

td_status td_arena_charge_bytes(td_arena *arena, uint64_t bytes, td_error *err) {
    if (bytes > arena->limit) TD_TRY(td_arena_foresee(arena, bytes, err));
    return td_work_charge(&arena->work, bytes, err);
}

static td_status charge_memory(td_arena *arena, size_t bytes, td_error *err) {
    TD_TRY(td_arena_foresee(arena, bytes, err));
    if (!td_memory_charge(arena->memory, bytes, arena->used))
        return td_fail(err, TD_ERR_BUSY, NULL, "other requests are using the " TD_PLAIN "; try again",
                       td_phrase_of("%zu bytes of %s", arena->memory->limit, arena->memory->names.memory).text);
    arena->used += bytes;
    return TD_OK;
}

static void refund_memory(td_arena *arena, size_t bytes) {
    arena->used -= bytes;
    td_memory_refund(arena->memory, bytes);
}

static td_block *buy_block(td_arena *arena, size_t capacity, size_t filled, td_error *err) {
    size_t paid = sizeof(td_block) + filled;
    if (charge_memory(arena, paid, err) != TD_OK) return NULL;
    td_block *block = td_memory_take(arena->memory, capacity, paid);
    if (!block) {
        refund_memory(arena, paid);
        td_error_set(err, TD_ERR_BUSY, NULL, "the system has no memory for %zu more bytes; try again", capacity);
    }
    return block;
}

static td_block *add_block(td_arena *arena, size_t capacity, size_t filled, td_error *err) {
    td_block *block = filled == capacity ? td_spares_take(&arena->used, capacity) : NULL;
    if (!block) block = buy_block(arena, capacity, filled, err);
    if (!block) return NULL;
    block->older = arena->newest;
    block->newer = NULL;
    block->serial = arena->serial++;
    block->holders = 0;
    if (arena->newest) arena->newest->newer = block;
    arena->newest = block;
    return block;
}

void td_arena_detach(td_arena *arena, td_block *block) {
    if (block->older) block->older->newer = block->newer;
    if (block->newer)
        block->newer->older = block->older;
    else
        arena->newest = block->older;
    arena->used -= block->paid;
}

void td_arena_drop(td_arena *arena, td_block *block) {
    td_arena_detach(arena, block);
    if (!td_spares_add(&arena->used, block)) td_memory_give(arena->memory, block);
}

td_block *td_arena_reserve(td_arena *arena, size_t capacity, td_error *err) {
    return add_block(arena, capacity, 0, err);
}

td_status td_arena_pay(td_arena *arena, td_block *block, size_t filled, td_error *err) {
    if (sizeof *block + filled <= block->paid) return TD_OK;
    size_t more = sizeof *block + filled - block->paid;
    TD_TRY(charge_memory(arena, more, err));
    td_memory_extend(arena->memory, block, more);
    return TD_OK;
}

static void *alloc_small(td_arena *arena, size_t size, td_error *err) {
    size_t taken = (size + ALIGNMENT) / ALIGNMENT * ALIGNMENT; /* at least one byte more, as a red zone */
    if (!arena->shared || arena->shared_used + taken > SHARED_BLOCK) {
        td_block *block = add_block(arena, SHARED_BLOCK, SHARED_BLOCK, err);
        if (!block) return NULL;
        TD_POISON(block->bytes, SHARED_BLOCK);
        arena->shared = block;
        arena->shared_used = 0;
    }
    void *bytes = arena->shared->bytes + arena->shared_used;
    arena->shared_used += taken;
    TD_UNPOISON(bytes, size);
    return bytes;
}

static void *allocate(td_arena *arena, uint64_t size, td_error *err) {
    if (td_arena_charge_bytes(arena, size, err) != TD_OK) return NULL;
    if (size < OWN_BLOCK_FROM) return alloc_small(arena, size, err);
    td_block *block = add_block(arena, size, size, err);
    return block ? block->bytes : NULL;
}

void *td_arena_alloc(td_arena *arena, size_t count, size_t item_size, td_error *err) {
    return allocate(arena, td_size_mul(count, item_size), err);
}

void *td_arena_zeroed(td_arena *arena, size_t count, size_t item_size, td_error *err) {
    enum { PIECE = 128 << 10 };
    char *bytes = allocate(arena, td_size_mul(count, item_size), err);
    if (!bytes) return NULL;
    size_t left = count * item_size;
    for (; left > PIECE; left -= PIECE) {
        memset(bytes + left - PIECE, 0, PIECE);
        if (td_work_poll(&arena->work, err) != TD_OK) return NULL;
    }
    return memset(bytes, 0, left);
}

td_status td_arena_adopt(td_arena *arena, void *object, void (*destroy)(void *), size_t bytes, td_error *err) {
    td_resource *resource = allocate(arena, sizeof *resource, err);
    if (!resource || charge_memory(arena, bytes, err) != TD_OK) {
        destroy(object);
        return td_failure(err);
    }
    *resource = (td_resource){arena->resources, object, destroy, bytes};
    arena->resources = resource;
    return TD_OK;
}

void td_arena_destroy_since(td_arena *arena, const td_resource *kept) {
    while (arena->resources != kept) {
        const td_resource *resource = arena->resources;
        arena->resources = resource->older;
        resource->destroy(resource->object);
        refund_memory(arena, resource->bytes);
    }
}

void td_arena_rewind(td_arena *arena, const td_arena *mark) {
    td_arena_destroy_since(arena, mark->resources); /* first, since their records lie in the blocks */
    while (arena->newest && arena->newest->serial >= mark->serial) td_arena_drop(arena, arena->newest);
    arena->shared = mark->shared;
    arena->shared_used = mark->shared_used;
    arena->work.charged = mark->work.charged;
}

void td_arena_release(td_arena *arena) {
    td_arena_rewind(arena, &(td_arena){0});
}

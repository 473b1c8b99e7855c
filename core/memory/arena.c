#include "core/memory/arena.h"

#include "core/memory/poison.h"

#include <inttypes.h>
#include <time.h>

enum {
    SHARED_BLOCK = (16 << 10) - sizeof(td_block),
    OWN_BLOCK_FROM = 8 << 10,
    CLOCK_EVERY_LOG2 = 20, /* bytes of work between looks at the clock */
};

/* Keeps every later sum of sizes far from wrapping. */
#define LARGEST_LIMIT ((size_t)1 << 46)

uint64_t td_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

td_arena td_arena_make(td_memory *memory, size_t limit) {
    return (td_arena){.memory = memory,
                      .limit = limit < LARGEST_LIMIT ? limit : LARGEST_LIMIT,
                      .allowance = UINT64_MAX,
                      .deadline_ns = UINT64_MAX};
}

void td_arena_drop(td_arena *arena, td_block *block) {
    if (block->older) block->older->newer = block->newer;
    *(block->newer ? &block->newer->older : &arena->newest) = block->older;
    arena->used -= block->paid;
    td_memory_give(arena->memory, block);
}

void td_arena_rewind(td_arena *arena, const td_arena *mark) {
    while (arena->newest && arena->newest->serial >= mark->serial) td_arena_drop(arena, arena->newest);
    arena->free = mark->free;
    arena->free_size = mark->free_size;
    arena->work = mark->work;
}

void td_arena_release(td_arena *arena) {
    td_arena_rewind(arena, &(td_arena){0});
}

void td_arena_sweep(td_arena *arena, uint64_t serial) {
    for (td_block *block = arena->newest, *older; block && block->serial >= serial; block = older) {
        older = block->older;
        if (block->holders == 0) td_arena_drop(arena, block);
    }
}

td_status td_arena_foresee(td_arena *arena, uint64_t bytes, td_error *err) {
    if (bytes <= arena->limit - arena->used) return TD_OK;
    return td_fail(err, TD_ERR_TOO_LARGE, NULL,
                   "the request needs at least %" PRIu64 " bytes of memory, but --max-request-memory is %zu",
                   td_size_add(bytes, arena->used), arena->limit);
}

td_status td_arena_expect(td_arena *arena, uint64_t work, td_error *err) {
    uint64_t before = arena->work;
    arena->work += work;
    if (arena->work > arena->allowance) return td_fail(err, TD_DEFERRED, NULL, "deferred");
    if (before >> CLOCK_EVERY_LOG2 != arena->work >> CLOCK_EVERY_LOG2 && td_now_ns() > arena->deadline_ns)
        return td_fail(err, TD_ERR_TIMEOUT, NULL, "the request took longer than --request-timeout");
    return TD_OK;
}

td_status td_arena_spend(td_arena *arena, uint64_t bytes, td_error *err) {
    if (bytes > arena->limit) TD_TRY(td_arena_foresee(arena, bytes, err));
    return td_arena_expect(arena, bytes, err);
}

static td_status charge(td_arena *arena, size_t bytes, td_error *err) {
    TD_TRY(td_arena_foresee(arena, bytes, err));
    if (!td_memory_charge(arena->memory, bytes, arena->used))
        return td_fail(err, TD_ERR_BUSY, NULL, "other requests are using the %zu bytes of --max-memory; try again",
                       arena->memory->limit);
    arena->used += bytes;
    return TD_OK;
}

static td_block *add_block(td_arena *arena, size_t capacity, size_t filled, td_error *err) {
    size_t paid = sizeof(td_block) + filled;
    if (charge(arena, paid, err) != TD_OK) return NULL;
    td_block *block = td_memory_take(arena->memory, capacity, paid);
    if (!block) {
        arena->used -= paid;
        td_memory_refund(arena->memory, paid);
        td_error_set(err, TD_ERR_BUSY, NULL, "the system has no memory for %zu more bytes; try again", capacity);
        return NULL;
    }
    block->older = arena->newest;
    block->newer = NULL;
    block->serial = arena->serial++;
    block->holders = -1;
    if (arena->newest) arena->newest->newer = block;
    return arena->newest = block;
}

td_block *td_arena_reserve(td_arena *arena, size_t capacity, td_error *err) {
    return add_block(arena, capacity, 0, err);
}

td_status td_arena_pay(td_arena *arena, td_block *block, size_t filled, td_error *err) {
    if (sizeof *block + filled <= block->paid) return TD_OK;
    size_t more = sizeof *block + filled - block->paid;
    TD_TRY(charge(arena, more, err));
    td_memory_extend(arena->memory, block, more);
    return TD_OK;
}

static void *alloc_small(td_arena *arena, size_t size, td_error *err) {
    size_t taken = (size + 16) / 16 * 16; /* at least one byte more, as a red zone */
    if (taken > arena->free_size) {
        td_block *block = add_block(arena, SHARED_BLOCK, SHARED_BLOCK, err);
        if (!block) return NULL;
        TD_POISON(block->bytes, SHARED_BLOCK);
        arena->free = block->bytes;
        arena->free_size = SHARED_BLOCK;
    }
    void *bytes = arena->free;
    arena->free += taken;
    arena->free_size -= taken;
    TD_UNPOISON(bytes, size);
    return bytes;
}

void *td_arena_alloc_block(td_arena *arena, size_t count, size_t item_size, td_block **block, td_error *err) {
    uint64_t size = td_size_mul(count, item_size);
    *block = NULL;
    if (td_arena_spend(arena, size, err) != TD_OK) return NULL;
    if (size < OWN_BLOCK_FROM) return alloc_small(arena, size, err);
    *block = add_block(arena, size, size, err);
    if (!*block) return NULL;
    (*block)->holders = 0;
    return (*block)->bytes;
}

void *td_arena_alloc(td_arena *arena, size_t count, size_t item_size, td_error *err) {
    td_block *block;
    void *bytes = td_arena_alloc_block(arena, count, item_size, &block, err);
    if (block) block->holders = -1;
    return bytes;
}

void *td_arena_zeroed(td_arena *arena, size_t count, size_t item_size, td_error *err) {
    void *bytes = td_arena_alloc(arena, count, item_size, err);
    return bytes ? memset(bytes, 0, count * item_size) : NULL;
}

/* One request's memory and work. Everything is charged before it is taken and ends with td_arena_release, so an early
 * return leaks nothing. Memory arrives dirty: whoever allocates writes every byte that can reach a reply. */
#pragma once

#include "core/base/error.h"
#include "core/memory/memory.h"

typedef struct {
    td_memory *memory;
    size_t limit, used;
    uint64_t work;        /* bytes read and written so far, roughly */
    uint64_t allowance;   /* of work, past which the job is TD_DEFERRED */
    uint64_t deadline_ns; /* on td_now_ns */
    td_block *newest;
    uint64_t serial; /* of the next block */
    char *free;      /* small allocations share a block */
    size_t free_size;
} td_arena;

uint64_t td_now_ns(void);

/* With no deadline, and no end to its allowance. */
td_arena td_arena_make(td_memory *memory, size_t limit);
void td_arena_release(td_arena *arena);
/* Releases what was allocated since `mark` was copied from the arena. */
void td_arena_rewind(td_arena *arena, const td_arena *mark);

/* Room for `count` items, aligned to 16 bytes and never NULL; or NULL, with the cause in `err`. */
void *td_arena_alloc(td_arena *arena, size_t count, size_t item_size, td_error *err);
void *td_arena_zeroed(td_arena *arena, size_t count, size_t item_size, td_error *err);
/* As td_arena_alloc, but a large allocation sets *block (else NULL), with no holders, and may be dropped early. */
void *td_arena_alloc_block(td_arena *arena, size_t count, size_t item_size, td_block **block, td_error *err);
void td_arena_drop(td_arena *arena, td_block *block);
/* Drops the blocks from `serial` on that nothing holds. */
void td_arena_sweep(td_arena *arena, uint64_t serial);

/* Declares `name` as `count` items of `type`, or returns the failure. */
#define TD_NEW(type, name, count, arena, err)                                                                          \
    type *name = td_arena_zeroed(arena, count, sizeof(type), err); /* NOLINT(bugprone-macro-parentheses) */            \
    if (!(name)) return td_failure(err)

/* Fails now if `bytes` more could never be allocated. */
td_status td_arena_foresee(td_arena *arena, uint64_t bytes, td_error *err);
/* Counts work before it is done: this is where a job is deferred, and where the deadline is noticed. */
td_status td_arena_expect(td_arena *arena, uint64_t work, td_error *err);
/* The same for reading `bytes`, which may be no more than the memory limit, as if they were copied. */
td_status td_arena_spend(td_arena *arena, uint64_t bytes, td_error *err);

/* A block that costs only what td_arena_pay is told has been filled. */
td_block *td_arena_reserve(td_arena *arena, size_t capacity, td_error *err);
td_status td_arena_pay(td_arena *arena, td_block *block, size_t filled, td_error *err);

/* Sizes that stick at the maximum, which no limit admits, where they would wrap. */
static inline uint64_t td_size_add(uint64_t a, uint64_t b) {
    return __builtin_add_overflow(a, b, &a) ? UINT64_MAX : a;
}

static inline uint64_t td_size_mul(uint64_t a, uint64_t b) {
    return __builtin_mul_overflow(a, b, &a) ? UINT64_MAX : a;
}

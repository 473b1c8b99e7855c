/* The memory of all requests together: one limit, and a cache of mappings, since fresh pages cost more than most
 * kernels. Resident bytes never pass what requests have paid for plus the cache's share. Thread-safe, and
 * usable in the child of a fork. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct td_block {
    size_t mapped;   /* with this header, as are the next two */
    size_t resident; /* the most that was ever paid for */
    size_t paid;
    struct td_block *older, *newer; /* this and the rest are the holder's */
    uint64_t serial;
    size_t holders; /* see core/pipeline/holding.h */
    _Alignas(64) char bytes[];
} td_block;

enum {
    TD_SIZE_CLASSES = 4 * 64,
    TD_SMALL_REQUEST = 256 << 10, /* one that holds no more may use the memory that is kept from large ones */
};

/* What messages call the limits, so that they name the setting that the reader can change. */
typedef struct {
    const char *request_memory, *memory, *timeout;
} td_limit_names;

typedef struct {
    size_t limit;
    atomic_size_t in_use;
    td_limit_names names;              /* plain words, unless the owner sets them before it makes an arena */
    size_t spare, spare_limit;         /* resident, and paid for by nobody */
    td_block *cached[TD_SIZE_CLASSES]; /* the newest of each ring */
    uint64_t blocks_cached;            /* ever; a cached block's serial is its turn in this count */
} td_memory;

void td_memory_init(td_memory *memory, size_t limit, size_t cache_limit);
/* Returns the cache to the system. */
void td_memory_trim(td_memory *memory);

/* Counts `bytes` more for a request that already has `held`. False when the limit is reached. */
bool td_memory_charge(td_memory *memory, size_t bytes, size_t held);
void td_memory_refund(td_memory *memory, size_t bytes);

/* A block with room for `capacity`, of which `paid` (header included) has been charged. NULL if the system refuses. */
td_block *td_memory_take(td_memory *memory, size_t capacity, size_t paid);
/* Notes that `bytes` more of the block have been charged. */
void td_memory_extend(td_memory *memory, td_block *block, size_t bytes);
/* Takes the block back and refunds it. */
void td_memory_give(td_memory *memory, td_block *block);

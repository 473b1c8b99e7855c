/* The memory of all requests together: one limit, and a cache of mappings, since fresh pages cost more than most
 * kernels. Resident bytes never pass what requests have paid for plus the cache's share. Thread-safe. */
#pragma once

#include <pthread.h>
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
    int64_t holders; /* tensors that show these bytes; negative when the block lasts as long as its arena */
    _Alignas(64) char bytes[];
} td_block;

enum { TD_SIZE_CLASSES = 4 * 64 };

typedef struct {
    size_t limit;
    atomic_size_t in_use;
    pthread_mutex_t lock;
    size_t spare, spare_limit; /* resident, and paid for by nobody */
    td_block *cached[TD_SIZE_CLASSES];
} td_memory;

void td_memory_init(td_memory *memory, size_t limit, size_t cache_limit);
/* Returns the cache to the system. */
void td_memory_trim(td_memory *memory);

/* Counts `bytes` more for a request that already has `held`. False when the server is full. */
bool td_memory_charge(td_memory *memory, size_t bytes, size_t held);
/* Whether a body of `size` bytes, whose request has `held`, should go on arriving. When memory is short those that have
 * come furthest win; otherwise uploads fill it together, and none has room to end or for its result. */
bool td_memory_admits_upload(const td_memory *memory, size_t size, size_t held);
void td_memory_refund(td_memory *memory, size_t bytes);

/* A block with room for `capacity`, of which `paid` (header included) has been charged. NULL if the system refuses. */
td_block *td_memory_take(td_memory *memory, size_t capacity, size_t paid);
/* Notes that `bytes` more of the block have been charged. */
void td_memory_extend(td_memory *memory, td_block *block, size_t bytes);
/* Takes the block back and refunds it. */
void td_memory_give(td_memory *memory, td_block *block);

#include "core/memory/memory.h"

#include "core/base/sizes.h"
#include "core/memory/poison.h"

#include <pthread.h>
#include <sys/mman.h>

enum {
    SMALLEST_MAPPING = 16 << 10,
    HUGE_PAGE = 2 << 20,
    /* A block that is paid for as it fills gets huge pages only from here, where one is a small part of it. */
    GRADUAL_HUGE_FROM = 16 << 20,
    REDZONE = 256,
};

/* Guards `spare` and `cached` of every td_memory. There is one for the process, so that a fork can wait for it:
 * otherwise the child could inherit it locked by a thread that the child does not have. */
static pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_cache(void) {
    pthread_mutex_lock(&cache_lock);
}

static void unlock_cache(void) {
    pthread_mutex_unlock(&cache_lock);
}

__attribute__((constructor)) static void survive_forks(void) {
    pthread_atfork(lock_cache, unlock_cache, unlock_cache);
}

/* Rounds *size up to one of four sizes between two powers of two, so that at most a fifth is wasted, and returns the
 * number of that size. The top three bits of size - 1 are 1xx: their position and xx tell the sizes apart. */
static size_t size_class(size_t *size) {
    size_t last = (*size < SMALLEST_MAPPING ? SMALLEST_MAPPING : *size) - 1;
    size_t width = 64 - (size_t)__builtin_clzll(last);
    size_t shift = width - 3, top_bits = last >> shift;
    *size = (top_bits + 1) << shift;
    return shift * 4 + (top_bits & 3);
}

void td_memory_init(td_memory *memory, size_t limit, size_t cache_limit) {
    *memory = (td_memory){.limit = limit,
                          .names = {"the memory limit of a request", "the memory limit", "its time limit"},
                          .spare_limit = cache_limit};
}

bool td_memory_charge(td_memory *memory, size_t bytes, size_t held) {
    bool large = held + bytes > TD_SMALL_REQUEST;
    size_t in_use = atomic_load_explicit(&memory->in_use, memory_order_relaxed);
    do {
        /* Large requests leave a sixteenth to small ones, but one that is alone may have it all. */
        bool alone = in_use <= held;
        size_t kept_back = large && !alone ? memory->limit / 16 : 0;
        if (in_use + bytes > memory->limit - kept_back) return false;
    } while (!atomic_compare_exchange_weak(&memory->in_use, &in_use, in_use + bytes));
    return true;
}

void td_memory_refund(td_memory *memory, size_t bytes) {
    atomic_fetch_sub(&memory->in_use, bytes);
}

/* The bytes whose poisoning, for AddressSanitizer, may have changed since the block was mapped. */
static size_t watched_bytes(const td_block *block) {
    return td_min_size(block->resident + REDZONE, block->mapped) - sizeof *block;
}

static void unmap_all(td_block *block) {
    while (block) {
        td_block *older = block->older;
        TD_UNPOISON(block->bytes, watched_bytes(block));
        munmap(block, block->mapped);
        block = older;
    }
}

static void push(td_block **list, td_block *block) {
    block->older = *list;
    *list = block;
}

/* In a ring, the block that is `newer` than the newest is the oldest. */
static void add_to_ring(td_block **ring, td_block *block) {
    block->older = *ring ? *ring : block;
    block->newer = *ring ? (*ring)->newer : block;
    block->older->newer = block;
    block->newer->older = block;
    *ring = block;
}

static void remove_from_ring(td_block **ring, td_block *block) {
    block->older->newer = block->newer;
    block->newer->older = block->older;
    if (*ring == block) *ring = block->older == block ? NULL : block->older;
}

/* NULL if the cache is empty. */
static td_block **ring_of_oldest(td_memory *memory) {
    td_block **found = NULL;
    for (td_block **ring = memory->cached; ring < memory->cached + TD_SIZE_CLASSES; ring++)
        if (*ring && (!found || (*ring)->newer->serial < (*found)->newer->serial)) found = ring;
    return found;
}

/* Unlinks cached blocks until at most `spare` bytes are spare. The oldest go first, so that sizes which nobody asks for
 * any more cannot crowd out those in use. The caller holds the lock. */
static td_block *evict(td_memory *memory, size_t spare) {
    td_block *evicted = NULL;
    while (memory->spare > spare) {
        td_block **ring = ring_of_oldest(memory);
        if (!ring) break;
        td_block *block = (*ring)->newer;
        remove_from_ring(ring, block);
        memory->spare -= block->resident;
        push(&evicted, block);
    }
    return evicted;
}

void td_memory_trim(td_memory *memory) {
    lock_cache();
    td_block *evicted = evict(memory, 0);
    unlock_cache();
    unmap_all(evicted);
}

/* `size` of the `mapped` bytes will be used: all at once, or if `gradual` as they arrive. */
static td_block *map(size_t mapped, size_t size, bool gradual) {
    char *base = mmap(NULL, mapped, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (base == MAP_FAILED) return NULL;
    /* Where huge pages are the system's default, the first byte of a declared body would cost one. */
    madvise(base, mapped, MADV_NOHUGEPAGE);
    size_t from = gradual ? GRADUAL_HUGE_FROM : 0;
    if (size >= from + HUGE_PAGE) madvise(base + from, (size - from) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    td_block *block = (td_block *)base;
    block->mapped = mapped;
    return block;
}

static void record_payment(td_block *block, size_t bytes) {
    block->paid += bytes;
    if (block->paid > block->resident) {
        block->resident = block->paid;
        TD_POISON((char *)block + block->paid, td_min_size(REDZONE, block->mapped - block->paid));
    }
    TD_UNPOISON((char *)block + block->paid - bytes, bytes);
}

td_block *td_memory_take(td_memory *memory, size_t capacity, size_t paid) {
    size_t size = sizeof(td_block) + capacity, mapped = size;
    td_block **cached = &memory->cached[size_class(&mapped)];
    lock_cache();
    td_block *block = *cached;
    if (block) {
        remove_from_ring(cached, block);
        memory->spare -= td_min_size(paid, block->resident); /* what is resident beyond `paid` stays spare */
    }
    unlock_cache();
    if (!block) block = map(mapped, size, paid < size);
    if (block) record_payment(block, paid);
    return block;
}

void td_memory_extend(td_memory *memory, td_block *block, size_t bytes) {
    if (block->resident > block->paid) {
        lock_cache();
        memory->spare -= td_min_size(bytes, block->resident - block->paid);
        unlock_cache();
    }
    record_payment(block, bytes);
}

void td_memory_give(td_memory *memory, td_block *block) {
    size_t paid = block->paid, mapped = block->mapped;
    td_block **cached = &memory->cached[size_class(&mapped)];
    block->paid = 0;
    TD_POISON(block->bytes, watched_bytes(block));

    lock_cache();
    memory->spare -= block->resident - paid; /* now none of the block is counted */
    bool fits = block->resident <= memory->spare_limit;
    td_block *evicted = fits ? evict(memory, memory->spare_limit - block->resident) : NULL;
    /* Eviction may fall short, since the unpaid ends of blocks in use are spare too. */
    if (fits && memory->spare + block->resident <= memory->spare_limit) {
        memory->spare += block->resident;
        block->serial = memory->blocks_cached++;
        add_to_ring(cached, block);
    } else {
        push(&evicted, block);
    }
    unlock_cache();
    unmap_all(evicted);
    td_memory_refund(memory, paid);
}

#include "core/memory/memory.h"

#include "core/memory/poison.h"

#include <sys/mman.h>

enum {
    SMALLEST_MAPPING = 16 << 10,
    SMALL_REQUEST = 256 << 10,
    HUGE_PAGE = 2 << 20,
    /* A block that is paid for as it fills gets huge pages only from here, where one is a small part of it. */
    GRADUAL_HUGE_FROM = 16 << 20,
    REDZONE = 256,
};

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

/* Rounds *size up to one of four sizes between two powers of two. */
static size_t size_class(size_t *size) {
    size_t last = (*size < SMALLEST_MAPPING ? SMALLEST_MAPPING : *size) - 1;
    size_t shift = 61 - (size_t)__builtin_clzll(last);
    *size = ((last >> shift) + 1) << shift;
    return shift * 4 + (last >> shift & 3);
}

void td_memory_init(td_memory *memory, size_t limit, size_t cache_limit) {
    *memory = (td_memory){.limit = limit, .spare_limit = cache_limit, .lock = PTHREAD_MUTEX_INITIALIZER};
}

bool td_memory_charge(td_memory *memory, size_t bytes, size_t held) {
    size_t in_use = atomic_load_explicit(&memory->in_use, memory_order_relaxed);
    do {
        /* Large requests leave a sixteenth to small ones, but one that is alone may have it all. */
        bool yields = held + bytes > SMALL_REQUEST && in_use > held;
        if (in_use + bytes > memory->limit - (yields ? memory->limit / 16 : 0)) return false;
    } while (!atomic_compare_exchange_weak(&memory->in_use, &in_use, in_use + bytes));
    return true;
}

bool td_memory_admits_upload(const td_memory *memory, size_t size, size_t held) {
    size_t others = atomic_load_explicit(&memory->in_use, memory_order_relaxed) - held;
    return size <= SMALL_REQUEST || others <= memory->limit / 4 * 3 + held;
}

void td_memory_refund(td_memory *memory, size_t bytes) {
    atomic_fetch_sub(&memory->in_use, bytes);
}

static size_t watched_bytes(const td_block *block) {
    return least(block->resident + REDZONE, block->mapped) - sizeof *block;
}

static void unmap_all(td_block *block) {
    while (block) {
        td_block *older = block->older;
        TD_UNPOISON(block->bytes, watched_bytes(block));
        munmap(block, block->mapped);
        block = older;
    }
}

/* Unlinks cached blocks, the largest first, until at most `spare` bytes are spare. The caller holds the lock. */
static td_block *evict(td_memory *memory, size_t spare) {
    td_block *evicted = NULL;
    for (size_t index = TD_SIZE_CLASSES; memory->spare > spare && index > 0;) {
        td_block *block = memory->cached[index - 1];
        if (!block) {
            index--;
            continue;
        }
        memory->cached[index - 1] = block->older;
        memory->spare -= block->resident;
        block->older = evicted;
        evicted = block;
    }
    return evicted;
}

void td_memory_trim(td_memory *memory) {
    pthread_mutex_lock(&memory->lock);
    td_block *evicted = evict(memory, 0);
    pthread_mutex_unlock(&memory->lock);
    unmap_all(evicted);
}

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
        TD_POISON((char *)block + block->paid, least(REDZONE, block->mapped - block->paid));
    }
    TD_UNPOISON((char *)block + block->paid - bytes, bytes);
}

td_block *td_memory_take(td_memory *memory, size_t capacity, size_t paid) {
    size_t size = sizeof(td_block) + capacity, mapped = size;
    td_block **cached = &memory->cached[size_class(&mapped)];
    pthread_mutex_lock(&memory->lock);
    td_block *block = *cached;
    if (block) {
        *cached = block->older;
        memory->spare -= least(paid, block->resident);
    }
    pthread_mutex_unlock(&memory->lock);
    if (!block) block = map(mapped, size, paid < size);
    if (block) record_payment(block, paid);
    return block;
}

void td_memory_extend(td_memory *memory, td_block *block, size_t bytes) {
    if (block->resident > block->paid) {
        pthread_mutex_lock(&memory->lock);
        memory->spare -= least(bytes, block->resident - block->paid);
        pthread_mutex_unlock(&memory->lock);
    }
    record_payment(block, bytes);
}

void td_memory_give(td_memory *memory, td_block *block) {
    size_t paid = block->paid, mapped = block->mapped;
    td_block **cached = &memory->cached[size_class(&mapped)];
    block->paid = 0;
    TD_POISON(block->bytes, watched_bytes(block));

    pthread_mutex_lock(&memory->lock);
    memory->spare -= block->resident - paid;
    bool fits = block->resident <= memory->spare_limit;
    td_block *evicted = fits ? evict(memory, memory->spare_limit - block->resident) : NULL;
    if (fits && memory->spare + block->resident <= memory->spare_limit) {
        memory->spare += block->resident;
        block->older = *cached;
        *cached = block;
    } else {
        block->older = evicted;
        evicted = block;
    }
    pthread_mutex_unlock(&memory->lock);
    unmap_all(evicted);
    td_memory_refund(memory, paid);
}

#include "core/embed/process.h"

#include "core/kernels/isa.h"

#include <pthread.h>
#include <unistd.h>

enum { CACHE_BYTES = 128 << 20 };

static pthread_once_t started = PTHREAD_ONCE_INIT;
static td_memory run_memory, pipeline_memory;
static size_t arena_limit;

static void start_memory(td_memory *memory, size_t cache_bytes) {
    /* No shared limit: outputs that the caller keeps are its own affair, and must not make a later run fail. */
    td_memory_init(memory, SIZE_MAX / 2, cache_bytes);
    memory->names.request_memory = "the limit, half of this machine's memory,";
}

static void start(void) {
    td_isa_select("auto");
    arena_limit = (size_t)sysconf(_SC_PHYS_PAGES) / 2 * (size_t)sysconf(_SC_PAGESIZE);
    start_memory(&run_memory, CACHE_BYTES);
    start_memory(&pipeline_memory, 0);
}

static td_arena arena_in(td_memory *memory) {
    pthread_once(&started, start);
    return td_arena_make(memory, arena_limit);
}

td_arena td_process_run_arena(void) {
    return arena_in(&run_memory);
}

td_arena td_process_pipeline_arena(void) {
    return arena_in(&pipeline_memory);
}

/* Text that touches a page which cannot be read, so that a read past it crashes in every build. */
#pragma once

#include "core/base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { FENCE_BYTES = 64 << 10, FENCED_BYTES = 1 << 20 }; /* multiples of any page size */

/* FENCED_BYTES between two fences, which last as long as the program. */
static inline char *fenced_room(void) {
    static char *room;
    if (room) return room;
    char *pages = mmap(NULL, FENCED_BYTES + 2 * FENCE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + FENCE_BYTES, FENCED_BYTES, PROT_READ | PROT_WRITE) != 0) abort();
    return room = pages + FENCE_BYTES;
}

/* Each of these copies lasts until the next of its kind. Together they have at most FENCED_BYTES. */

static inline td_string before_fence(td_string text) {
    return (td_string){memcpy(fenced_room() + FENCED_BYTES - text.size, text.bytes, text.size), text.size};
}

static inline td_string after_fence(td_string text) {
    return (td_string){memcpy(fenced_room(), text.bytes, text.size), text.size};
}

/* Contiguous bytes of a size not known in advance, in an arena. Growing may move them. */
#pragma once

#include "core/memory/arena.h"

typedef struct {
    char *bytes; /* NULL until something is added */
    size_t size, capacity;
    size_t expected; /* if set, the final size: reserved at once so that nothing moves, but paid for as it fills */
    td_block *block;
} td_buffer;

/* Adds `size` bytes for the caller to fill and returns them, or NULL. */
void *td_buffer_grow(td_buffer *buffer, size_t size, td_arena *arena, td_error *err);
td_status td_buffer_append(td_buffer *buffer, const void *bytes, size_t size, td_arena *arena, td_error *err);

static inline td_string td_buffer_text(const td_buffer *buffer) {
    return (td_string){buffer->bytes ? buffer->bytes : "", buffer->size};
}

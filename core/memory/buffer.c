#include "core/memory/buffer.h"

enum { FIRST_CAPACITY = 256, OWN_BLOCK_FROM = 4 << 10, GROWTH = 4 };

static td_status move_to_larger(td_buffer *buffer, size_t needed, td_arena *arena, td_error *err) {
    size_t capacity = buffer->capacity ? buffer->capacity * GROWTH : FIRST_CAPACITY;
    if (capacity < needed) capacity = needed;
    if (buffer->expected >= needed) capacity = buffer->expected < arena->limit ? buffer->expected : arena->limit;

    td_block *block = NULL;
    char *bytes;
    if (capacity < OWN_BLOCK_FROM && buffer->expected <= needed) {
        bytes = td_arena_alloc(arena, capacity, 1, err);
        if (!bytes) return td_failure(err);
    } else {
        block = td_arena_reserve(arena, capacity, err);
        if (!block) return td_failure(err);
        TD_TRY(td_arena_pay(arena, block, buffer->size, err));
        bytes = block->bytes;
    }
    if (buffer->bytes) memcpy(bytes, buffer->bytes, buffer->size);
    if (buffer->block) td_arena_drop(arena, buffer->block);
    buffer->bytes = bytes;
    buffer->capacity = capacity;
    buffer->block = block;
    return TD_OK;
}

static td_status make_room(td_buffer *buffer, size_t size, td_arena *arena, td_error *err) {
    TD_TRY(td_arena_charge_bytes(arena, size, err));
    size_t needed = buffer->size + size;
    if (needed > buffer->capacity || !buffer->bytes) {
        TD_TRY(td_arena_foresee(arena, needed, err));
        TD_TRY(move_to_larger(buffer, needed, arena, err));
    }
    return buffer->block ? td_arena_pay(arena, buffer->block, needed, err) : TD_OK;
}

void *td_buffer_grow(td_buffer *buffer, size_t size, td_arena *arena, td_error *err) {
    if (make_room(buffer, size, arena, err) != TD_OK) return NULL;
    buffer->size += size;
    return buffer->bytes + buffer->size - size;
}

td_status td_buffer_append(td_buffer *buffer, const void *bytes, size_t size, td_arena *arena, td_error *err) {
    void *room = td_buffer_grow(buffer, size, arena, err);
    if (!room) return td_failure(err);
    if (size) memcpy(room, bytes, size);
    return TD_OK;
}

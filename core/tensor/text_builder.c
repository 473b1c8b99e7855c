#include "core/tensor/text_builder.h"

/* Chunks double from one size to the other, so that a little text pays for little, and much text for few chunks. */
enum { FIRST_CHUNK = 256, LARGEST_CHUNK = 256 << 10 };

td_text_builder td_text_builder_make(td_arena *arena, td_error *err) {
    static char no_chunk[1]; /* never written: it gives an empty string an address */
    return (td_text_builder){
        .start = no_chunk, .at = no_chunk, .end = no_chunk, .chunk_size = FIRST_CHUNK, .arena = arena, .err = err};
}

td_status td_text_grow(td_text_builder *text, size_t size) {
    /* A string that moves gets room to double, so its moves together copy less than twice its final size. */
    size_t written = (size_t)(text->at - text->start);
    uint64_t capacity = td_size_add(written, size > written ? size : written);
    if (capacity < text->chunk_size) capacity = text->chunk_size;

    char *chunk = td_arena_alloc_text(text->arena, capacity, text->err);
    if (!chunk) return td_failure(text->err);
    memcpy(chunk, text->start, written);
    text->start = chunk;
    text->at = chunk + written;
    text->end = chunk + capacity;
    if (text->chunk_size < LARGEST_CHUNK) text->chunk_size *= 2;
    return TD_OK;
}

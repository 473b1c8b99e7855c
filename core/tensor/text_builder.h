/* Makes new strings, one after another. A string is written in any number of pieces and then finished:
 *
 *     td_text_builder text = td_text_builder_make(arena, err);
 *     TD_TRY(td_text_append(&text, prefix));
 *     TD_TRY(td_text_reserve(&text, TD_NUMBER_ROOM));
 *     td_text_advance_to(&text, td_format_int64(text.at, number));
 *     strings[i] = td_text_finish(&text);
 *
 * Strings lie side by side in chunks, so a short one costs a comparison and a copy. A finished string never moves, and
 * lasts as long as any tensor shows it. The unfinished one moves when it outgrows its chunk. */
#pragma once

#include "core/memory/arena.h"

typedef struct {
    char *start, *at, *end; /* the unfinished string is [start, at), and [at, end) is free */
    size_t chunk_size;      /* of the next chunk, unless a string needs more */
    td_arena *arena;
    td_error *err;
} td_text_builder;

/* Allocates nothing yet. */
td_text_builder td_text_builder_make(td_arena *arena, td_error *err);

/* Moves the unfinished string to a new chunk that has at least `size` bytes free. */
td_status td_text_grow(td_text_builder *text, size_t size);

/* Afterwards `size` bytes may be written at text->at. What is left unused serves the strings that follow. */
static inline td_status td_text_reserve(td_text_builder *text, size_t size) {
    return size <= (size_t)(text->end - text->at) ? TD_OK : td_text_grow(text, size);
}

/* Adds what was written in the reserved room, up to `end`, to the string. */
static inline void td_text_advance_to(td_text_builder *text, char *end) {
    text->at = end;
}

static inline td_status td_text_append(td_text_builder *text, td_string piece) {
    TD_TRY(td_text_reserve(text, piece.size));
    memcpy(text->at, piece.bytes, piece.size);
    text->at += piece.size;
    return TD_OK;
}

/* Returns the string, and starts the next. */
static inline td_string td_text_finish(td_text_builder *text) {
    td_string finished = td_span(text->start, text->at);
    text->start = text->at;
    return finished;
}

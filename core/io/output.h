/* A reply's body, as pieces in the arena and views of tensors: it never moves, and large data is never copied.
 * Views take no memory, but the whole may be no larger than the arena's limit.
 * After a failure every call does nothing, and td_output_finish reports it. */
#pragma once

#include "core/memory/buffer.h"

/* How numbers are written as text, for callers whose JSON cannot hold them all. All zeros is the usual way. */
typedef struct {
    bool quotes_int64;    /* and uint64 */
    bool nulls_nonfinite; /* NaN and the infinities */
} td_spelling;

typedef struct {
    td_arena *arena;
    td_error *err;
    td_status status;
    td_buffer segments; /* of td_string */
    size_t closed;      /* bytes in those */
    char *start, *at, *end;
    td_spelling spelling; /* of tensors' elements */
} td_output;

static inline size_t td_output_size(const td_output *out) {
    return out->closed + (size_t)(out->at - out->start);
}

bool td_output_extend(td_output *out, size_t size);

/* True if `size` bytes can be written at out->at, which the caller then advances. */
static inline bool td_output_room(td_output *out, size_t size) {
    return (size_t)(out->end - out->at) >= size || td_output_extend(out, size);
}

static inline void td_output_copy(td_output *out, const void *bytes, size_t size) {
    if (!size || !td_output_room(out, size)) return;
    memcpy(out->at, bytes, size);
    out->at += size;
}

static inline void td_output_text(td_output *out, const char *text) {
    td_output_copy(out, text, strlen(text));
}

void td_output_integer(td_output *out, int64_t value);
/* [2,3] */
void td_output_integers(td_output *out, const int64_t *values, size_t count);
/* `bytes` must last until the reply has been sent. */
void td_output_refer(td_output *out, const void *bytes, size_t size);

td_status td_output_finish(td_output *out);
/* Finishes it, and gives all its bytes in one piece of the arena. */
td_status td_output_as_text(td_output *out, td_string *text);

/* Copies a finished output to `to`, which has room for td_output_size. */
static inline void td_output_join(const td_output *out, char *to) {
    const td_string *segments = (const td_string *)out->segments.bytes;
    for (size_t i = 0; i < out->segments.size / sizeof *segments; i++)
        to = mempcpy(to, segments[i].bytes, segments[i].size);
}

#include "core/io/output.h"

#include "core/numbers/single.h"

enum { FIRST_PIECE = 2 << 10, LARGEST_PIECE = 512 << 10, COPY_BELOW = 16 << 10 };

static void add_segment(td_output *out, td_string segment) {
    if (out->status != TD_OK || !segment.size) return;
    out->closed += segment.size;
    const td_arena *arena = out->arena;
    if (out->closed <= arena->limit)
        out->status = td_buffer_append(&out->segments, &segment, sizeof segment, out->arena, out->err);
    else
        out->status = td_fail(out->err, TD_ERR_TOO_LARGE, NULL, "the reply has at least %zu bytes, but %s is %zu",
                              out->closed, arena->memory->names.request_memory, arena->limit);
}

static void close_piece(td_output *out) {
    add_segment(out, td_span(out->start, out->at));
    out->start = out->at;
}

bool td_output_extend(td_output *out, size_t size) {
    close_piece(out);
    size_t piece = out->closed * 3 + FIRST_PIECE, share = (out->arena->limit - out->arena->used) / 4;
    if (piece > LARGEST_PIECE) piece = LARGEST_PIECE;
    if (piece > share) piece = share; /* so that a reply is not refused for room that it would not use */
    if (piece < size) piece = size;
    char *bytes = out->status == TD_OK ? td_arena_alloc(out->arena, piece, 1, out->err) : NULL;
    if (!bytes) out->status = td_failure(out->err);
    out->start = out->at = bytes;
    out->end = bytes ? bytes + piece : NULL;
    return bytes;
}

void td_output_integer(td_output *out, int64_t value) {
    if (td_output_room(out, TD_NUMBER_ROOM)) out->at = td_format_int64(out->at, value);
}

void td_output_integers(td_output *out, const int64_t *values, size_t count) {
    td_output_text(out, "[");
    for (size_t i = 0; i < count; i++) {
        if (i) td_output_text(out, ",");
        td_output_integer(out, values[i]);
    }
    td_output_text(out, "]");
}

void td_output_refer(td_output *out, const void *bytes, size_t size) {
    if (size < COPY_BELOW) {
        td_output_copy(out, bytes, size);
        return;
    }
    close_piece(out);
    add_segment(out, (td_string){bytes, size});
}

td_status td_output_finish(td_output *out) {
    close_piece(out);
    return out->status;
}

td_status td_output_as_text(td_output *out, td_string *text) {
    TD_TRY(td_output_finish(out));
    char *bytes = td_arena_alloc_text(out->arena, td_output_size(out), out->err);
    if (!bytes) return td_failure(out->err);
    td_output_join(out, bytes);
    *text = (td_string){bytes, td_output_size(out)};
    return TD_OK;
}

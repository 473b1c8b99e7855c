#include "core/tensor/move.h"

#include "core/base/sizes.h"

enum { LARGE_ELEMENT = 64 << 10 }; /* a transpose of these is as quick by memcpy, which can stop inside one */

td_status td_move_bytes(void *dst, const void *src, size_t size, td_arena *arena, td_error *err) {
    for (size_t done = 0, now; done < size; done += now) {
        now = td_min_size(size - done, td_piece_bytes);
        memcpy((char *)dst + done, (const char *)src + done, now);
        TD_TRY(td_work_progress(&arena->work, now, err));
    }
    return TD_OK;
}

td_status td_move_fill(void *dst, const void *value, size_t width, size_t count, td_arena *arena, td_error *err) {
    for (size_t done = 0, now; done < count; done += now) {
        now = td_min_size(count - done, td_items_in_piece(width));
        td_fill((char *)dst + done * width, value, width, now);
        TD_TRY(td_work_progress(&arena->work, now * width, err));
    }
    return TD_OK;
}

/* Cuts the outermost axis that has several entries, and the next one too if one entry is more than a piece. */
td_status td_move_strided(void *dst, const void *src, size_t width, const td_strided *view, td_arena *arena,
                          td_error *err) {
    size_t bytes = width;
    for (int axis = 0; axis < view->rank; axis++) bytes *= (size_t)view->shape[axis];
    if (bytes <= td_piece_bytes || bytes == width) {
        td_copy_strided(dst, src, width, view);
        return td_work_progress(&arena->work, bytes, err);
    }
    int axis = 0;
    while (view->shape[axis] == 1) axis++;
    size_t extent = (size_t)view->shape[axis], entry_bytes = bytes / extent;
    td_strided part = *view;
    for (size_t done = 0, now; done < extent; done += now) {
        now = td_min_size(extent - done, td_items_in_piece(entry_bytes));
        part.shape[axis] = (int64_t)now;
        const char *from = (const char *)src + (int64_t)done * view->strides[axis];
        TD_TRY(td_move_strided((char *)dst + done * entry_bytes, from, width, &part, arena, err));
    }
    return TD_OK;
}

typedef struct {
    td_work *work;
    td_error *err;
} poller;

static bool report_progress(void *context, size_t bytes_done) {
    const poller *p = context;
    return td_work_progress(p->work, bytes_done, p->err) == TD_OK;
}

td_status td_move_transposed(void *dst, const void *src, size_t width, int rank, const int64_t *shape, const int *axes,
                             td_arena *arena, td_error *err) {
    size_t strides[TD_MAX_RANK], bytes = width;
    for (int axis = rank - 1; axis >= 0; axis--) {
        strides[axis] = bytes;
        bytes *= (size_t)shape[axis];
    }
    if (bytes == 0) return TD_OK;
    size_t element_bytes = width; /* with the trailing axes that stay in place */
    for (int i = rank - 1; i >= 0 && (shape[axes[i]] == 1 || strides[axes[i]] == element_bytes); i--)
        element_bytes *= (size_t)shape[axes[i]];
    if (bytes <= td_piece_bytes || element_bytes < LARGE_ELEMENT) {
        td_pace pace = {report_progress, &(poller){&arena->work, err}};
        return td_transpose_paced(dst, src, width, rank, shape, axes, pace) ? TD_OK : td_failure(err);
    }
    td_strided view = {.rank = rank};
    for (int i = 0; i < rank; i++) {
        view.shape[i] = shape[axes[i]];
        view.strides[i] = (int64_t)strides[axes[i]];
    }
    return td_move_strided(dst, src, width, &view, arena, err);
}

td_status td_move_interleaved(void *dst, const void **sources, size_t count, size_t rows, size_t row_bytes,
                              td_arena *arena, td_error *err) {
    size_t pitch = count * row_bytes;
    if (pitch == 0) return TD_OK;
    for (size_t done = 0, now; done < rows; done += now) {
        now = td_min_size(rows - done, td_items_in_piece(pitch));
        char *to = (char *)dst + done * pitch;
        if (pitch <= td_piece_bytes) {
            td_interleave(to, sources, count, now, row_bytes);
            TD_TRY(td_work_progress(&arena->work, now * pitch, err));
        } else {
            for (size_t i = 0; i < count; i++)
                TD_TRY(td_move_bytes(to + i * row_bytes, sources[i], row_bytes, arena, err));
        }
        for (size_t i = 0; i < count; i++) sources[i] = (const char *)sources[i] + now * row_bytes;
    }
    return TD_OK;
}

/* Pads the first sequence of `one`. */
static td_status pad_long_sequence(char *dst, const char *src, const td_sequences *one, const td_padding *padding,
                                   td_arena *arena, td_error *err) {
    size_t start = (size_t)one->offsets[0] * one->row_bytes, end = (size_t)one->offsets[1] * one->row_bytes;
    size_t pitch = padding->length * one->row_bytes, kept = td_min_size(end - start, pitch), gap = pitch - kept;
    const char *from = src + (padding->keep_last ? end - kept : start);
    TD_TRY(td_move_bytes(padding->pad_front ? dst + gap : dst, from, kept, arena, err));
    return td_move_fill(padding->pad_front ? dst : dst + kept, padding->value, padding->width, gap / padding->width,
                        arena, err);
}

td_status td_move_padded(void *dst, const void *src, const td_sequences *sequences, const td_padding *padding,
                         td_arena *arena, td_error *err) {
    size_t pitch = padding->length * sequences->row_bytes;
    if (pitch == 0) return TD_OK;
    size_t sequence_work = pitch + sizeof *sequences->offsets;
    td_sequences part = *sequences;
    for (size_t done = 0; done < sequences->batch; done += part.batch) {
        part.offsets = sequences->offsets + done;
        part.batch = td_min_size(sequences->batch - done, td_items_in_piece(sequence_work));
        char *to = (char *)dst + done * pitch;
        if (pitch <= td_piece_bytes) {
            td_pad_sequences(to, src, &part, padding);
            TD_TRY(td_work_progress(&arena->work, part.batch * sequence_work, err));
        } else {
            TD_TRY(pad_long_sequence(to, src, &part, padding, arena, err));
        }
    }
    return TD_OK;
}

static size_t bytes_in(const td_sequences *part) {
    return (size_t)(part->offsets[part->batch] - part->offsets[0]) * part->row_bytes;
}

td_status td_move_repeated(void *dst, const void *src, const td_sequences *sequences, td_arena *arena, td_error *err) {
    size_t row_bytes = sequences->row_bytes;
    td_sequences part = *sequences;
    for (size_t done = 0; done < sequences->batch; done += part.batch) {
        part.offsets = sequences->offsets + done;
        part.batch = td_min_size(sequences->batch - done, td_items_in_piece(sizeof *part.offsets));
        while (part.batch > 1 && bytes_in(&part) > td_piece_bytes) part.batch -= (part.batch + 3) / 4;
        char *to = (char *)dst + (size_t)part.offsets[0] * row_bytes;
        const char *from = (const char *)src + done * row_bytes;
        if (bytes_in(&part) <= td_piece_bytes) {
            td_repeat_rows(to, from, &part);
            TD_TRY(td_work_progress(&arena->work, bytes_in(&part) + part.batch * sizeof *part.offsets, err));
        } else {
            td_strided copies = {2, {part.offsets[1] - part.offsets[0], (int64_t)row_bytes}, {0, 1}};
            TD_TRY(td_move_strided(to, from, 1, &copies, arena, err));
        }
    }
    return TD_OK;
}

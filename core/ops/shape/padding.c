/* Along each axis the kept entries are written first, each with its own margins. The axis' margins are then copies of
 * those, so every byte is written once. */
#include "core/ops/shape/padding.h"

#include "core/base/sizes.h"
#include "core/tensor/move.h"

enum { LINE_COST = 8, SHORT_BYTES = 4096, FEW = 8, LINES_BETWEEN_POLLS = 64 };

typedef struct {
    td_call *call;
    const td_pad_axis *axes;
    int last; /* the axes after it stay as they are, so its entries are copied whole */
    size_t source_bytes[TD_MAX_RANK], result_bytes[TD_MAX_RANK]; /* of an entry of each axis */
    td_pad_mode mode;
    const void *value;
    size_t width;
    _Alignas(16) char values[256]; /* copies of `value`, for a short margin */
} padder;

/* A short one is counted with its line. */
TD_INLINE td_status copy(const padder *p, char *dst, const char *src, size_t bytes) {
    if (bytes > SHORT_BYTES) return td_move_bytes(dst, src, bytes, p->call->arena, p->call->err);
    td_copy_item(dst, src, bytes);
    return TD_OK;
}

TD_INLINE td_status fill(const padder *p, char *dst, size_t bytes) {
    if (bytes > sizeof p->values)
        return td_move_fill(dst, p->value, p->width, bytes / p->width, p->call->arena, p->call->err);
    if (bytes > 0) td_copy_item(dst, p->values, bytes);
    return TD_OK;
}

/* Copies `count` entries of `size` bytes, from `src` backwards. */
TD_INLINE td_status mirror(const padder *p, char *dst, const char *src, size_t count, size_t size) {
    if (count > FEW) {
        td_strided view = {2, {(int64_t)count, (int64_t)(size / p->width)}, {-(int64_t)size, (int64_t)p->width}};
        return td_move_strided(dst, src, p->width, &view, p->call->arena, p->call->err);
    }
    for (size_t i = 0; i < count; i++) TD_TRY(copy(p, dst + i * size, src - i * size, size));
    return TD_OK;
}

/* Carries the bytes [first, end) of a line out to both its ends, by repeating the `period` bytes at each. Every copy
 * doubles what the next can take. */
TD_INLINE td_status repeat(const padder *p, char *line, size_t bytes, size_t first, size_t end, size_t period) {
    for (size_t reach = period; first > 0; reach *= 2) {
        size_t now = td_min_size(reach, first);
        first -= now;
        TD_TRY(copy(p, line + first, line + first + reach, now));
    }
    for (size_t reach = period; end < bytes; reach *= 2) {
        size_t now = td_min_size(reach, bytes - end);
        TD_TRY(copy(p, line + end, line + end - reach, now));
        end += now;
    }
    return TD_OK;
}

/* `line` has all the entries of an axis, of which the kept ones are written. */
TD_INLINE td_status write_margins(const padder *p, char *line, int axis) {
    size_t size = p->result_bytes[axis], entries = (size_t)p->call->out->shape[axis], bytes = entries * size;
    td_pad_axis a = p->axes[axis];
    size_t first = a.before * size, end = first + a.kept * size;
    if (p->mode == TD_PAD_CONSTANT) {
        TD_TRY(fill(p, line, first));
        return fill(p, line + end, bytes - end);
    }
    if (p->mode == TD_PAD_WRAP) return repeat(p, line, bytes, first, end, end - first);
    if (p->mode == TD_PAD_EDGE || a.kept == 1) return repeat(p, line, bytes, first, end, size);
    size_t before = td_min_size(a.before, a.kept - 1), after = td_min_size(entries - a.before - a.kept, a.kept - 1);
    TD_TRY(mirror(p, line + first - before * size, line + first + before * size, before, size));
    TD_TRY(mirror(p, line + end, line + end - 2 * size, after, size));
    return repeat(p, line, bytes, first - before * size, end + after * size, 2 * (a.kept - 1) * size);
}

/* Margins of a few small entries, each a copy of the kept entry `step` bytes further in than the one before: 0 for
 * edge, and an entry for reflect. They are read from the source, since a load of what was just stored has to wait. */
typedef struct {
    size_t before, kept, after; /* entries */
    size_t step, source_line_bytes;
} narrow_margins;

TD_INLINE void write_narrow_lines(char *dst, const char *src, size_t count, narrow_margins m, size_t size) {
    for (size_t line = 0; line < count; line++, src += m.source_line_bytes) {
        for (size_t i = m.before; i > 0; i--, dst += size) td_copy_item(dst, src + i * m.step, size);
        td_copy_item(dst, src, m.kept * size);
        dst += m.kept * size;
        for (size_t i = 1; i <= m.after; i++, dst += size)
            td_copy_item(dst, src + (m.kept - 1) * size - i * m.step, size);
    }
}

static bool has_narrow_margins(const padder *p, narrow_margins m, size_t line_bytes) {
    size_t widest = td_max_size(m.before, m.after);
    return widest <= FEW && line_bytes <= SHORT_BYTES &&
           (p->mode == TD_PAD_EDGE || (p->mode == TD_PAD_REFLECT && widest < m.kept));
}

/* Writes `count` lines of the last padded axis, which follow each other in both tensors. */
static td_status write_last_lines(const padder *p, char *dst, const char *src, size_t count) {
    td_pad_axis a = p->axes[p->last];
    size_t size = p->result_bytes[p->last], line_bytes = (size_t)p->call->out->shape[p->last] * size;
    size_t source_line_bytes = p->last > 0 ? p->source_bytes[p->last - 1] : 0;
    narrow_margins narrow = {a.before, a.kept, (size_t)p->call->out->shape[p->last] - a.before - a.kept,
                             p->mode == TD_PAD_REFLECT ? size : 0, source_line_bytes};
    if (has_narrow_margins(p, narrow, line_bytes)) {
        for (size_t done = 0, now; done < count; done += now) {
            now = td_min_size(count - done, LINES_BETWEEN_POLLS);
            const char *first = src + done * source_line_bytes + a.skipped * size;
            TD_WITH_SIZE(size, write_narrow_lines, dst + done * line_bytes, first, now, narrow)
            TD_TRY(td_call_progress(p->call, now * (LINE_COST + line_bytes)));
        }
        return TD_OK;
    }
    for (size_t i = 0; i < count; i++) {
        char *line = dst + i * line_bytes;
        TD_TRY(copy(p, line + a.before * size, src + i * source_line_bytes + a.skipped * size, a.kept * size));
        TD_TRY(write_margins(p, line, p->last));
        TD_TRY(td_call_progress(p->call, LINE_COST + td_min_size(line_bytes, SHORT_BYTES)));
    }
    return TD_OK;
}

/* The same for any axis. */
static td_status write_lines(const padder *p, char *dst, const char *src, size_t count, int axis) {
    if (axis == p->last) return write_last_lines(p, dst, src, count);
    td_pad_axis a = p->axes[axis];
    for (size_t i = 0; i < count; i++) {
        char *line = i > 0 ? dst + i * p->result_bytes[axis - 1] : dst;
        const char *source = i > 0 ? src + i * p->source_bytes[axis - 1] : src;
        TD_TRY(write_lines(p, line + a.before * p->result_bytes[axis], source + a.skipped * p->source_bytes[axis],
                           a.kept, axis + 1));
        TD_TRY(write_margins(p, line, axis));
    }
    return TD_OK;
}

td_status td_call_pad(td_call *call, const td_tensor *x, const td_pad_axis *axes, td_pad_mode mode, const void *value) {
    const td_tensor *out = call->out;
    padder p = {.call = call, .axes = axes, .mode = mode, .value = value, .width = td_dtype_size(x->dtype)};
    td_fill(p.values, value, p.width, sizeof p.values / p.width);
    for (int axis = 0; axis < x->rank; axis++) {
        p.source_bytes[axis] = td_extent(x, axis + 1, x->rank) * p.width;
        p.result_bytes[axis] = td_extent(out, axis + 1, out->rank) * p.width;
        if (out->shape[axis] != x->shape[axis] || axes[axis].kept != (size_t)x->shape[axis]) p.last = axis;
    }
    size_t lines = 1;
    for (int axis = 0; axis < p.last; axis++) lines *= axes[axis].kept;
    TD_TRY(td_call_charge(call, lines, LINE_COST));
    return write_lines(&p, out->data, x->data, 1, 0);
}

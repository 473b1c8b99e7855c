#include "core/rows/ipc/dictionary.h"

#include "core/rows/arrow/cells.h"
#include "core/rows/ipc/batch.h"
#include "core/rows/ipc/format.h"

enum { WORK_PER_FIELD = 8 };

/* Unlike a td_buffer, it leaves its old bytes where they are when it grows: earlier rows point into them. */
typedef struct {
    char *bytes;
    size_t size, capacity;
} pile;

/* The arrays that a field has had since the dictionary was last replaced, end to end. */
typedef struct td_ipc_joined {
    size_t length, null_count;
    pile buffers[3]; /* for views, the last has the sizes of the buffers in `pointers` */
    pile pointers;   /* for views: the array's buffers */
} joined;

/* Its new bytes are zero. */
static td_status resize(td_ipc_reader *reader, pile *p, size_t size) {
    if (size > p->capacity || !p->bytes) {
        TD_NEW(char, bytes, 2 * size, reader->arena, reader->err);
        if (p->bytes) memcpy(bytes, p->bytes, p->size);
        p->bytes = bytes;
        p->capacity = 2 * size;
    }
    p->size = size;
    return TD_OK;
}

static td_status add_bytes(td_ipc_reader *reader, pile *p, const void *from, size_t start, size_t size) {
    TD_TRY(resize(reader, p, p->size + size));
    memcpy(p->bytes + p->size - size, (const char *)from + start, size);
    return TD_OK;
}

/* The cells [first, first + count) of a field's array, on their way to the end of its joined ones. */
typedef struct {
    td_ipc_reader *reader;
    td_ipc_field *field;
    size_t first, count;
} part;

/* A NULL bitmap is all ones. */
static td_status add_bits(part p, pile *bits, const uint8_t *bitmap) {
    size_t at = p.field->joined->length;
    TD_TRY(resize(p.reader, bits, (at + p.count + 7) / 8));
    for (size_t i = 0; i < p.count; i++, at++)
        if (!bitmap || td_arrow_bit_at(bitmap, p.first + i)) ((uint8_t *)bits->bytes)[at / 8] |= 1 << at % 8;
    return TD_OK;
}

static td_status add_values(part p, int buffer) {
    size_t width = p.field->width;
    return add_bytes(p.reader, &p.field->joined->buffers[buffer], p.field->buffers[buffer], p.first * width,
                     p.count * width);
}

/* Writes `count` offsets after the joined cells', each moved by `shift`, into `total` joined items. */
static td_status add_offsets(part p, size_t count, size_t shift, size_t total) {
    joined *all = p.field->joined;
    size_t width = p.field->width;
    if (width == sizeof(int32_t) && total > INT32_MAX)
        return td_ipc_fail(p.reader, p.field, "the dictionary outgrows its 32-bit offsets");
    TD_TRY(resize(p.reader, &all->buffers[1], (all->length + count) * width));
    for (size_t i = 0; i < count; i++) {
        uint64_t offset = (uint64_t)td_arrow_offset_at(p.field->buffers[1], width, p.first + i) + shift;
        memcpy(all->buffers[1].bytes + (all->length + i) * width, &offset, width);
    }
    return TD_OK;
}

static td_status add_views(part p) {
    joined *all = p.field->joined;
    const struct ArrowArray *array = &p.field->array;
    size_t earlier = all->buffers[2].size / sizeof(int64_t), added = (size_t)array->n_buffers - 3;
    TD_TRY(add_values(p, 1));
    td_ipc_view *views = (td_ipc_view *)all->buffers[1].bytes + all->length;
    for (size_t i = 0; i < p.count; i++)
        if (views[i].size > TD_IPC_LONGEST_INLINE && td_ipc_is_present(array, p.first + i))
            views[i].buffer += (int32_t)earlier;
    TD_TRY(add_bytes(p.reader, &all->buffers[2], array->buffers[2 + added], 0, added * sizeof(int64_t)));
    TD_TRY(resize(p.reader, &all->pointers, (earlier + added + 3) * sizeof(void *)));
    for (size_t i = 0; i < added; i++) ((const void **)all->pointers.bytes)[2 + earlier + i] = array->buffers[2 + i];
    return TD_OK;
}

static td_status join(td_ipc_reader *reader, td_ipc_field *field, size_t first, size_t count);

static size_t joined_length(const td_ipc_field *field) {
    return field->joined ? field->joined->length : 0;
}

/* Of text or of lists. */
static td_status add_adjacent(part p) {
    td_ipc_field *field = p.field;
    size_t start = (size_t)td_arrow_offset_at(field->buffers[1], field->width, p.first);
    size_t size = (size_t)td_arrow_offset_at(field->buffers[1], field->width, p.first + p.count) - start;
    pile *text = &field->joined->buffers[2];
    size_t earlier = field->children ? joined_length(field->children) : text->size;
    TD_TRY(add_offsets(p, p.count + 1, earlier - start, earlier + size));
    if (field->children) return join(p.reader, field->children, start, size);
    return add_bytes(p.reader, text, field->buffers[2], start, size);
}

static td_status add_ranges(part p) {
    td_ipc_field *items = p.field->children;
    size_t earlier = joined_length(items), added = (size_t)items->array.length;
    TD_TRY(add_offsets(p, p.count, earlier, earlier + added));
    TD_TRY(add_values(p, 2));
    return join(p.reader, items, 0, added);
}

static td_status add_cells(part p) {
    td_ipc_field *field = p.field;
    if (p.count == 0 || field->storage == TD_IPC_OPAQUE) return TD_OK;
    TD_TRY(td_ipc_charge(p.reader, p.count));
    TD_TRY(add_bits(p, &field->joined->buffers[0], field->buffers[0]));
    for (size_t i = 0; i < p.count; i++) field->joined->null_count += !td_ipc_is_present(&field->array, p.first + i);
    switch (field->storage) {
    case TD_IPC_BITS: return add_bits(p, &field->joined->buffers[1], field->buffers[1]);
    case TD_IPC_VALUES: return add_values(p, 1);
    case TD_IPC_VIEWS: return add_views(p);
    case TD_IPC_RANGES: return add_ranges(p);
    case TD_IPC_CHILDREN:
        for (int64_t i = 0; i < field->array.n_children; i++)
            TD_TRY(join(p.reader, &field->children[i], p.first * field->width, p.count * field->width));
        return TD_OK;
    default: return add_adjacent(p);
    }
}

static td_status join(td_ipc_reader *reader, td_ipc_field *field, size_t first, size_t count) {
    if (!field->joined) field->joined = td_arena_zeroed(reader->arena, 1, sizeof(joined), reader->err);
    if (!field->joined) return td_failure(reader->err);
    TD_TRY(add_cells((part){reader, field, first, count}));
    field->joined->length += count;
    return TD_OK;
}

static void show_joined(td_ipc_field *field) {
    const joined *all = field->joined ? field->joined : &(joined){0};
    field->array.length = (int64_t)all->length;
    field->array.null_count = (int64_t)all->null_count;
    for (int i = 0; i < 3; i++) field->buffers[i] = all->buffers[i].bytes;
    if (all->pointers.bytes) {
        const void **buffers = field->array.buffers = (const void **)all->pointers.bytes;
        field->array.n_buffers = (int64_t)(all->pointers.size / sizeof *buffers);
        buffers[0] = field->buffers[0];
        buffers[1] = field->buffers[1];
        buffers[field->array.n_buffers - 1] = field->buffers[2];
    }
    for (int64_t i = 0; i < field->array.n_children; i++) show_joined(&field->children[i]);
}

static void forget_joined(td_ipc_field *field) {
    field->joined = NULL;
    for (int64_t i = 0; i < field->array.n_children; i++) forget_joined(&field->children[i]);
}

static td_status read_values(td_ipc_reader *reader, td_flat_table batch, td_string body, bool is_delta,
                             td_ipc_field *values) {
    if (!is_delta) forget_joined(values);
    if (is_delta && !values->joined) TD_TRY(join(reader, values, 0, (size_t)values->array.length));
    int64_t count;
    TD_TRY(td_ipc_read_batch(reader, batch, body, values, 1, &count));
    if (!is_delta) return TD_OK;
    TD_TRY(join(reader, values, 0, (size_t)count));
    show_joined(values);
    return TD_OK;
}

td_status td_ipc_read_dictionary(td_ipc_reader *reader, td_flat_table dictionary, td_string body, td_ipc_field *root) {
    int64_t id = td_flat_integer(dictionary, TD_IPC_DICTIONARY_ID, 8, 0);
    bool is_delta = td_flat_integer(dictionary, TD_IPC_DICTIONARY_IS_DELTA, 1, 0), is_used = false;
    td_flat_table batch = td_flat_child(dictionary, TD_IPC_DICTIONARY_DATA);
    for (td_ipc_field *field = root->next_encoded; field; field = field->next_encoded) {
        TD_TRY(td_work_charge(&reader->arena->work, WORK_PER_FIELD, reader->err));
        if (field->dictionary_id != id) continue;
        is_used = true;
        TD_TRY(read_values(reader, batch, body, is_delta, field->dictionary));
    }
    return is_used ? TD_OK : td_ipc_fail(reader, NULL, "a dictionary belongs to no column");
}

#include "core/io/json/tensor_write.h"

#include "core/json/plain.h"
#include "core/numbers/write.h"

#include <inttypes.h>
#include <stdio.h>

enum { ITEM_NS = 16 }; /* about what a number, a list or an escape takes to write */

static inline td_status note_progress(td_output *out, uint64_t ns) {
    if (out->status == TD_OK) out->status = td_work_progress(&out->arena->work, ns, out->err);
    return out->status;
}

static void write_escape(td_output *out, char c) {
    static const char meanings[] = "\"\\\b\f\n\r\t", letters[] = "\"\\bfnrt";
    const char *meaning = c ? strchr(meanings, c) : NULL;
    if (!td_output_room(out, 8)) return;
    out->at += meaning ? snprintf(out->at, 8, "\\%c", letters[meaning - meanings]) : snprintf(out->at, 8, "\\u%04x", c);
}

bool td_json_write_string(td_output *out, td_string text) {
    td_output_text(out, "\"");
    if (!text.bytes) text = td_str(""); /* such as a description that a file lacks; NULL may not be added to */
    const char *end = text.bytes + text.size, *pending = text.bytes;
    for (const char *at = pending; (at = td_skip_plain_text(at, end)) < end && out->status == TD_OK;) {
        uint32_t code_point;
        size_t size = td_utf8_decode(at, end, &code_point);
        if (!size) return false;
        if (size == 1) {
            td_output_copy(out, pending, (size_t)(at - pending));
            write_escape(out, *at);
            pending = at + 1;
        }
        at += size;
        note_progress(out, ITEM_NS);
    }
    td_output_copy(out, pending, (size_t)(end - pending));
    td_output_text(out, "\"");
    return true;
}

typedef struct {
    td_output *out;
    const td_tensor *tensor;
    td_string name;
    size_t next; /* element */
    /* Last axes of size 1 are not walked, but written between the elements: [[1],[2]] has "],[" there. */
    int walked_rank;
    size_t wraps;
    td_separator separator;
    td_number_texts *texts; /* NULL if the numbers are too few to repay a batch */
    td_tile spelled;        /* the elements that `texts` holds */
    td_string last_row;     /* the text of the innermost list before this one, if it is in one piece */
    size_t last_length;
} writer;

enum { ITEM_ROOM = TD_NUMBER_ROOM + TD_LONGEST_SEPARATOR };

static void write_few_numbers(const writer *w, size_t i, size_t end) {
    td_output *out = w->out;
    for (; i < end && td_output_room(out, ITEM_ROOM); i++) {
        out->at = td_write_number(out->at, w->tensor->dtype, w->tensor->data, i);
        memcpy(out->at, w->separator.bytes, sizeof w->separator.bytes);
        out->at += w->separator.size;
    }
}

/* A batch goes on into the next rows only if this one is short, since they may turn out to be copies. */
static void spell_batch(writer *w, size_t first, size_t row_end) {
    const td_tensor *tensor = w->tensor;
    size_t left = (row_end - first >= TD_WRITE_BATCH / 2 ? row_end : td_tensor_count(tensor)) - first;
    size_t count = left < TD_WRITE_BATCH ? left : TD_WRITE_BATCH;
    const char *values = (const char *)tensor->data + first * td_dtype_size(tensor->dtype);
    td_write_numbers(w->texts, tensor->dtype, values, count, &w->separator);
    w->spelled = (td_tile){first, first + count};
}

static inline void write_numbers(writer *w, size_t i, size_t end) {
    while (i < end) {
        if (i >= w->spelled.end) spell_batch(w, i, end);
        size_t count = (end < w->spelled.end ? end : w->spelled.end) - i;
        const uint16_t *starts = w->texts->starts + (i - w->spelled.first);
        td_output_copy(w->out, w->texts->text + starts[0], starts[count] - starts[0]);
        i += count;
    }
}

static td_status write_strings(writer *w, size_t i, size_t end) {
    enum { SHORT_TEXT = 256 }; /* a tile of such strings needs no poll inside it */
    for (; i < end && w->out->status == TD_OK; i++) {
        td_string text = ((const td_string *)w->tensor->data)[i];
        if (!td_json_write_string(w->out, text)) {
            td_error_set(w->out->err, TD_ERR_UNWRITABLE, NULL,
                         "row %" PRId64 " of output %s, %s, is not UTF-8 and so cannot go out as JSON",
                         td_row_of(w->tensor, i), td_quote(w->name).text, td_element_text(w->tensor, i).text);
            return td_error_advise(w->out->err, TD_ASK_FOR_RAW_BYTES);
        }
        td_output_copy(w->out, w->separator.bytes, w->separator.size);
        if (text.size > SHORT_TEXT) note_progress(w->out, text.size);
    }
    return w->out->status;
}

static inline td_status write_tile(writer *w, size_t first, size_t end) {
    if (w->tensor->dtype == TD_STRING) return write_strings(w, first, end);
    if (w->texts)
        write_numbers(w, first, end);
    else
        write_few_numbers(w, first, end);
    return w->out->status;
}

/* Each with a comma after it. */
static td_status write_elements(writer *w, size_t count) {
    size_t first = w->next, end = w->next += count;
    if (!count) return TD_OK;
    td_output_copy(w->out, w->separator.bytes + w->wraps + 1, w->wraps);
    for (;; note_progress(w->out, (uint64_t)TD_TILE * ITEM_NS)) {
        size_t tile_end = td_tile_from(first, end).end;
        TD_TRY(write_tile(w, first, tile_end));
        if ((first = tile_end) == end) break;
    }
    w->out->at -= w->wraps;
    return TD_OK;
}

/* An innermost list and a comma. Expanding makes many that equal the one before, and those are copied. */
static td_status write_row(writer *w, size_t length) {
    td_output *out = w->out;
    size_t size = length * td_dtype_size(w->tensor->dtype);
    const char *data = (const char *)w->tensor->data + w->next * td_dtype_size(w->tensor->dtype);
    if (w->last_row.bytes && length == w->last_length && memcmp(data, data - size, size) == 0) {
        td_output_copy(out, w->last_row.bytes, w->last_row.size);
        w->next += length;
    } else {
        if (!td_output_room(out, ITEM_ROOM)) return out->status;
        const char *piece = out->start, *start = out->at;
        *out->at++ = '[';
        TD_TRY(write_elements(w, length));
        if (length > 0) out->at--; /* the last comma */
        td_output_text(out, "]");
        w->last_row = out->start == piece ? td_span(start, out->at) : (td_string){0};
        w->last_length = length;
    }
    td_output_text(out, ",");
    return note_progress(out, (length + 1) * ITEM_NS);
}

/* A list of `length` items, each with the tensor's extents from `axis` on; and a comma. At axis 0 they are sequences.
 */
static td_status write_list(writer *w, int64_t length, int axis) {
    const td_tensor *tensor = w->tensor;
    if (axis == w->walked_rank) return write_row(w, (size_t)length);
    td_output_text(w->out, "[");
    for (int64_t i = 0; i < length; i++)
        TD_TRY(write_list(w, axis ? tensor->shape[axis] : td_sequence_length(tensor, i), axis + 1));
    if (w->out->status != TD_OK) return w->out->status;
    if (length > 0) w->out->at--; /* the last comma */
    td_output_text(w->out, "],");
    return note_progress(w->out, ITEM_NS);
}

/* At least this much text, known before any is written: a shape such as [10^12,0] has no elements but many lists. */
static uint64_t least_text(const td_tensor *tensor, bool flat) {
    uint64_t bytes = td_size_add(td_tensor_count(tensor) * 2, td_text_bytes(tensor));
    for (int axis = 1; !flat && axis < tensor->rank; axis++) bytes = td_size_add(bytes, td_extent(tensor, 0, axis) * 2);
    return bytes;
}

static writer writer_of(td_output *out, const td_tensor *tensor, bool flat, td_string name) {
    writer w = {out, tensor, name, .walked_rank = tensor->rank};
    for (; !flat && w.walked_rank > 1 && tensor->shape[w.walked_rank - 1] == 1; w.walked_rank--) w.wraps++;
    memset(w.separator.bytes, '[', sizeof w.separator.bytes);
    memset(w.separator.bytes, ']', w.wraps);
    w.separator.bytes[w.wraps] = ',';
    w.separator.size = 2 * w.wraps + 1;
    return w;
}

static td_status charge_text(td_output *out, uint64_t least) {
    TD_TRY(out->status);
    TD_TRY(td_arena_foresee(out->arena, least, out->err));
    return td_arena_charge_bytes(out->arena, least, out->err);
}

td_status td_json_write_data(td_output *out, const td_tensor *tensor, bool flat, td_string name) {
    enum { FEWEST_IN_BATCH = 8 };
    td_number_texts texts;
    writer w = writer_of(out, tensor, flat, name);
    if (td_tensor_count(tensor) >= FEWEST_IN_BATCH) w.texts = &texts;
    TD_TRY(charge_text(out, least_text(tensor, flat)));
    if (flat)
        TD_TRY(write_row(&w, td_tensor_count(tensor)));
    else if (tensor->rank == 0)
        TD_TRY(write_elements(&w, 1));
    else
        TD_TRY(tensor->ragged ? write_list(&w, tensor->batch, 0) : write_list(&w, tensor->shape[0], 1));
    out->at--;
    return TD_OK;
}

static void write_lengths(td_output *out, const td_tensor *tensor) {
    td_output_text(out, ",\"lengths\":[");
    for (int64_t i = 0; i < tensor->batch && note_progress(out, ITEM_NS) == TD_OK; i++) {
        if (i) td_output_text(out, ",");
        td_output_integer(out, td_sequence_length(tensor, i));
    }
    td_output_text(out, "]");
}

td_status td_json_write_tensor(td_output *out, const td_tensor *tensor, bool flat, td_string name) {
    int64_t nested[TD_MAX_RANK + 1];
    td_output_text(out, "{\"dtype\":\"");
    td_output_text(out, td_dtype_name(tensor->dtype));
    td_output_text(out, "\",\"shape\":");
    if (flat)
        td_output_integers(out, tensor->shape, (size_t)tensor->rank);
    else
        td_output_integers(out, nested, (size_t)td_nested_shape(tensor, nested));
    td_output_text(out, ",\"data\":");
    TD_TRY(td_json_write_data(out, tensor, flat, name));
    if (flat && tensor->ragged) write_lengths(out, tensor);
    td_output_text(out, "}");
    return TD_OK;
}

/* "name":value, for the record after the one that was written last. */
static td_status write_field(writer *w, int64_t record) {
    td_output *out = w->out;
    const td_tensor *tensor = w->tensor;
    if (!td_output_room(out, w->name.size + ITEM_ROOM)) return out->status;
    *out->at = '"';
    out->at = mempcpy(mempcpy(out->at + 1, w->name.bytes, w->name.size), "\":", 2);
    if (tensor->ragged) return write_list(w, td_sequence_length(tensor, record), 1);
    if (w->walked_rank > 1) return write_list(w, tensor->shape[1], 2);
    return write_elements(w, 1);
}

td_status td_json_write_records(td_output *out, td_values columns, int64_t record_count, td_json_interleaver others) {
    TD_NEW(writer, writers, columns.count, out->arena, out->err);
    uint64_t least = 0, frame_size = strlen("{}"); /* of a record without its values */
    for (size_t i = 0; i < columns.count; i++) {
        const td_value *column = &columns.items[i];
        writers[i] = writer_of(out, &column->tensor, false, column->name);
        if (column->tensor.dtype != TD_STRING && td_tensor_count(&column->tensor) >= TD_WRITE_BATCH) {
            writers[i].texts = td_arena_alloc(out->arena, 1, sizeof *writers[i].texts, out->err);
            if (!writers[i].texts) return td_failure(out->err);
        }
        least = td_size_add(least, least_text(&column->tensor, false));
        frame_size += column->name.size + strlen("\"\":");
    }
    TD_TRY(charge_text(out, td_size_add(least, td_size_mul(frame_size, (uint64_t)record_count))));

    td_output_text(out, "[");
    for (int64_t record = 0; record < record_count; record++) {
        others.write_before(others.context, out, record);
        td_output_text(out, "{");
        for (size_t i = 0; i < columns.count; i++) TD_TRY(write_field(&writers[i], record));
        TD_TRY(note_progress(out, frame_size + columns.count * ITEM_NS));
        if (columns.count) out->at--; /* the last comma */
        td_output_text(out, "},");
    }
    others.write_before(others.context, out, record_count);
    if (out->status == TD_OK && out->at[-1] == ',') out->at--;
    td_output_text(out, "]");
    return out->status;
}

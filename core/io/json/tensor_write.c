#include "core/io/json/tensor_write.h"

#include "core/json/cursor.h"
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

void td_json_write_strictly(td_output *out, td_string json) {
    for (const char *at = json.bytes, *end = at + json.size, *next; at < end; at = next) {
        td_string rest = td_span(at, end);
        const char *word = *at == 'N'                   ? "NaN"
                           : *at == 'I'                 ? "Infinity"
                           : td_starts_with(rest, "-I") ? "-Infinity"
                                                        : NULL;
        if (word) {
            next = at + strlen(word);
            td_output_text(out, out->spelling.nulls_nonfinite ? "null" : td_phrase_of("\"%s\"", word).text);
            continue;
        }
        next = *at == '"' ? td_json_closing_quote(at + 1, end) + 1 : at + 1;
        while (td_is_digit(*at) && next < end && td_is_digit(*next)) next++;
        if (!td_json_is_space(*at)) td_output_copy(out, at, (size_t)(next - at));
    }
}

typedef struct td_row_writer {
    td_output *out;
    const td_tensor *tensor;
    td_string name, key; /* the key is "name": in JSON, for records */
    size_t next;         /* element */
    /* Last axes of size 1 are not walked, but written between the elements: [[1],[2]] has "],[" there. */
    int walked_rank;
    size_t wraps;
    td_separator separator;
    td_number_texts *texts; /* NULL if the numbers are too few to repay a batch */
    td_tile spelled;        /* the elements that `texts` holds */
    td_string last_row;     /* the text of the innermost list before this one, if it is in one piece */
    size_t last_length;
    bool quotes;      /* its numbers */
    const char *null; /* what it writes for a number that is not finite; NULL for the usual strings */
    int64_t next_row;
    size_t cells; /* in a row that is written as cells; else 0 */
} writer;

enum { ITEM_ROOM = TD_NUMBER_ROOM + 2 /* quotes */ + TD_LONGEST_SEPARATOR };

static char *write_respelled_number(const writer *w, char *at, size_t i) {
    if (w->quotes) *at++ = '"';
    char *end = td_write_number(at, w->tensor->dtype, w->tensor->data, i);
    if (w->quotes) *end++ = '"';
    return w->null && *at == '"' ? stpcpy(at, w->null) : end;
}

static void write_few_numbers(const writer *w, size_t i, size_t end) {
    td_output *out = w->out;
    for (; i < end && td_output_room(out, ITEM_ROOM); i++) {
        out->at = w->quotes || w->null ? write_respelled_number(w, out->at, i)
                                       : td_write_number(out->at, w->tensor->dtype, w->tensor->data, i);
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

/* A list of `length` items, with the tensor's extents from `axis` on; and a comma. At axis 0 they are sequences. */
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
    w.quotes = out->spelling.quotes_int64 && (tensor->dtype == TD_INT64 || tensor->dtype == TD_UINT64);
    if (out->spelling.nulls_nonfinite && td_dtype_in(tensor->dtype, TD_ANY_FLOAT)) w.null = "null";
    return w;
}

/* A batch has only the usual spelling. */
static bool suits_batches(const writer *w, size_t fewest) {
    return w->tensor->dtype != TD_STRING && !w->quotes && !w->null && td_tensor_count(w->tensor) >= fewest;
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
    if (suits_batches(&w, FEWEST_IN_BATCH)) w.texts = &texts;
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

static td_status start_rows(writer *w, td_output *out, const td_value *value, td_row_form form) {
    const td_tensor *tensor = &value->tensor;
    *w = writer_of(out, tensor, form == TD_ROWS_AS_CELLS, value->name);
    if (form == TD_ROWS_AS_CELLS) {
        w->cells = td_extent(tensor, 1, tensor->rank);
        if (w->null) w->null = "";
    }
    if (!suits_batches(w, TD_WRITE_BATCH)) return TD_OK;
    w->texts = td_arena_alloc(out->arena, 1, sizeof *w->texts, out->err);
    return w->texts ? TD_OK : td_failure(out->err);
}

td_status td_row_writer_start(td_row_writer **rows, td_output *out, const td_value *value, td_row_form form) {
    TD_NEW(writer, w, 1, out->arena, out->err);
    *rows = w;
    TD_TRY(start_rows(w, out, value, form));
    return charge_text(out, least_text(&value->tensor, form == TD_ROWS_AS_CELLS));
}

static inline td_status write_json_row(writer *w) {
    const td_tensor *tensor = w->tensor;
    if (tensor->ragged) return write_list(w, td_sequence_length(tensor, w->next_row++), 1);
    if (w->walked_rank > 1) return write_list(w, tensor->shape[1], 2);
    return write_elements(w, 1);
}

td_status td_write_next_row(td_row_writer *rows) {
    return rows->cells ? write_elements(rows, rows->cells) : write_json_row(rows);
}

/* Escapes the name once for all the records. */
static td_status spell_key(writer *w) {
    enum { LONGEST_ESCAPE = 6 };
    char *key = td_arena_alloc(w->out->arena, w->name.size + 1, LONGEST_ESCAPE, w->out->err), *at = key;
    if (!key) return td_failure(w->out->err);
    *at++ = '"';
    for (size_t i = 0; i < w->name.size; i++) {
        unsigned char c = (unsigned char)w->name.bytes[i];
        if (c == '"' || c == '\\') *at++ = '\\';
        if (c < ' ')
            at += snprintf(at, LONGEST_ESCAPE + 1, "\\u%04x", c);
        else
            *at++ = (char)c;
    }
    w->key = td_span(key, mempcpy(at, "\":", 2));
    return TD_OK;
}

td_status td_member_writers_start(td_row_writer **members, td_output *out, td_values values) {
    TD_NEW(writer, writers, values.count, out->arena, out->err);
    *members = writers;
    uint64_t least = 0;
    for (size_t i = 0; i < values.count; i++) {
        const td_value *value = &values.items[i];
        TD_TRY(start_rows(&writers[i], out, value, TD_ROWS_AS_JSON));
        TD_TRY(spell_key(&writers[i]));
        uint64_t keys = td_size_mul(writers[i].key.size, (uint64_t)td_row_count(&value->tensor));
        least = td_size_add(least, td_size_add(keys, least_text(&value->tensor, false)));
    }
    return charge_text(out, least);
}

td_status td_write_next_members(td_row_writer *members, size_t count) {
    uint64_t work = 0;
    for (writer *w = members; w < members + count; w++) {
        td_output *out = w->out;
        if (!td_output_room(out, w->key.size + ITEM_ROOM)) return out->status;
        out->at = mempcpy(out->at, w->key.bytes, w->key.size);
        TD_TRY(write_json_row(w));
        work += w->key.size + ITEM_NS;
    }
    return count ? note_progress(members->out, work) : TD_OK;
}

#include "core/reply/arrow_result.h"

#include "core/reply/placed_rows.h"

#include <inttypes.h>

static const char *const element_formats[TD_DTYPE_COUNT] = {
    [TD_BOOL] = "b",    [TD_INT8] = "c",    [TD_INT16] = "s",    [TD_INT32] = "i",  [TD_INT64] = "l",
    [TD_UINT8] = "C",   [TD_UINT16] = "S",  [TD_UINT32] = "I",   [TD_UINT64] = "L", [TD_FLOAT16] = "e",
    [TD_FLOAT32] = "f", [TD_FLOAT64] = "g", [TD_BFLOAT16] = "f", [TD_STRING] = "u",
};

/* Writes one output from its outermost list inwards. */
typedef struct {
    td_arrow_writer writer;
    bool row_wise;
    const td_value *output;
    td_arrow_node node;      /* the next to be filled */
    td_string name;          /* of that node */
    int64_t length;          /* of that node */
    td_arrow_validity valid; /* of that node: only the outermost has nulls */
} column;

static td_status set_buffer(const column *c, size_t index, const void *data, size_t size) {
    td_arrow_buffer buffer = {.data = data};
    if (c->writer.keep) TD_TRY(c->writer.keep(c->writer.arena, data, size, &buffer, c->writer.err));
    td_arrow_node_set_buffer(c->node, index, buffer);
    return TD_OK;
}

static td_status open_node(const column *c, const char *format, size_t buffer_count, size_t child_count) {
    td_arrow_node_spec spec = {format, c->name, c->length, buffer_count, child_count};
    TD_TRY(td_arrow_node_open(c->node, &spec, c->writer.err));
    c->node.array->null_count = c->valid.null_count;
    return c->valid.null_count ? set_buffer(c, 0, c->valid.bits, ((size_t)c->length + 7) / 8) : TD_OK;
}

static void descend(column *c, int64_t length) {
    c->node = td_arrow_node_child(c->node, 0);
    c->name = td_str("item");
    c->length = length;
    c->valid = (td_arrow_validity){0};
}

static td_status check_fits_offsets(const column *c, uint64_t count, const char *unit) {
    if (count <= INT32_MAX) return TD_OK;
    return td_fail(c->writer.err, TD_ERR_TOO_LARGE, NULL,
                   "output %s has %" PRIu64 " %s, but an Arrow column holds at most %" PRId32 "; use smaller batches",
                   td_quote(c->output->name).text, count, unit, INT32_MAX);
}

static td_status write_list(column *c, const int64_t *offsets) {
    int64_t item_count = offsets[c->length];
    TD_TRY(check_fits_offsets(c, (uint64_t)item_count, "items in its lists"));
    size_t count = (size_t)c->length + 1;
    int32_t *narrow = td_arena_alloc(c->writer.arena, count, sizeof *narrow, c->writer.err);
    if (!narrow) return td_failure(c->writer.err);
    TD_WORK_TILES(tile, count, &c->writer.arena->work, c->writer.err) {
        for (size_t i = tile.first; i < tile.end; i++) narrow[i] = (int32_t)offsets[i];
    }
    TD_TRY(open_node(c, "+l", 2, 1));
    TD_TRY(set_buffer(c, 1, narrow, count * sizeof *narrow));
    descend(c, item_count);
    return TD_OK;
}

/* Lists of the fixed size 0 are valid, but polars reads none from IPC, and neither it nor pyarrow one from Parquet. */
static td_status write_empty_lists(column *c) {
    TD_NEW(int64_t, offsets, (size_t)c->length + 1, c->writer.arena, c->writer.err);
    return write_list(c, offsets);
}

static td_status write_fixed_size_list(column *c, int64_t size) {
    if (size == 0) return write_empty_lists(c);
    TD_TRY(check_fits_offsets(c, (uint64_t)size, "items along one axis"));
    TD_TRY(open_node(c, td_phrase_of("+w:%" PRId64, size).text, 1, 1));
    descend(c, c->length * size);
    return TD_OK;
}

static td_status write_bits(const column *c) {
    const uint8_t *bools = c->output->tensor.data;
    size_t count = (size_t)c->length, size = (count + 7) / 8;
    TD_NEW(uint8_t, bits, size, c->writer.arena, c->writer.err);
    TD_WORK_TILES(tile, count, &c->writer.arena->work, c->writer.err) {
        for (size_t i = tile.first; i < tile.end; i++) bits[i / 8] |= (uint8_t)(bools[i] << i % 8);
    }
    return set_buffer(c, 1, bits, size);
}

static td_status write_widened_bfloats(const column *c) {
    const uint16_t *bfloats = c->output->tensor.data;
    size_t count = (size_t)c->length;
    float *floats = td_arena_alloc(c->writer.arena, count, sizeof *floats, c->writer.err);
    if (!floats) return td_failure(c->writer.err);
    TD_WORK_TILES(tile, count, &c->writer.arena->work, c->writer.err) {
        for (size_t i = tile.first; i < tile.end; i++) floats[i] = td_bfloat_to_float(bfloats[i]);
    }
    return set_buffer(c, 1, floats, count * sizeof *floats);
}

static td_status refuse_text(const column *c, size_t element) {
    const td_tensor *tensor = &c->output->tensor;
    td_error *err = c->writer.err;
    int64_t row = td_row_of(tensor, element) + (c->row_wise ? c->writer.first_record : 0);
    td_error_set(err, TD_ERR_UNWRITABLE, NULL,
                 "%s %" PRId64 ": output %s has %s, which is not UTF-8 and so cannot be an Arrow string",
                 c->row_wise ? "record" : "row", row, td_quote(c->output->name).text,
                 td_element_text(tensor, element).text);
    if (c->row_wise) err->record = row;
    return td_failure(err);
}

static td_status write_strings(const column *c) {
    const td_string *strings = c->output->tensor.data;
    size_t count = (size_t)c->length;
    uint64_t size = td_text_bytes(&c->output->tensor);
    TD_TRY(check_fits_offsets(c, size, "bytes of text"));
    int32_t *offsets = td_arena_alloc(c->writer.arena, count + 1, sizeof *offsets, c->writer.err);
    char *text = offsets ? td_arena_alloc_text(c->writer.arena, size, c->writer.err) : NULL;
    if (!text) return td_failure(c->writer.err);

    offsets[0] = 0;
    for (size_t i = 0; i < count; i++) {
        if (!td_is_utf8(strings[i])) return refuse_text(c, i);
        memcpy(text + offsets[i], strings[i].bytes, strings[i].size);
        offsets[i + 1] = offsets[i] + (int32_t)strings[i].size;
        TD_TRY(td_work_progress(&c->writer.arena->work, sizeof(td_string) + strings[i].size, c->writer.err));
    }
    TD_TRY(set_buffer(c, 1, offsets, (count + 1) * sizeof *offsets));
    return set_buffer(c, 2, text, size);
}

static td_status write_elements(const column *c) {
    const td_tensor *tensor = &c->output->tensor;
    TD_TRY(open_node(c, element_formats[tensor->dtype], tensor->dtype == TD_STRING ? 3 : 2, 0));
    switch (tensor->dtype) {
    case TD_BOOL: return write_bits(c);
    case TD_BFLOAT16: return write_widened_bfloats(c);
    case TD_STRING: return write_strings(c);
    default: return set_buffer(c, 1, tensor->data, td_tensor_bytes(tensor));
    }
}

static td_status write_column(column *c) {
    const td_tensor *tensor = &c->output->tensor;
    if (!c->row_wise && tensor->rank > 0) TD_TRY(write_list(c, (const int64_t[]){0, td_row_count(tensor)}));
    if (tensor->ragged) TD_TRY(write_list(c, tensor->offsets));
    for (int axis = 1; axis < tensor->rank; axis++) TD_TRY(write_fixed_size_list(c, tensor->shape[axis]));
    return write_elements(c);
}

/* A bit for each place: that of a bad record is `bad`, and the others are the opposite. */
static td_status mark_gaps(td_arrow_writer writer, td_placing placing, bool bad, td_arrow_validity *valid) {
    size_t size = ((size_t)placing.count + 7) / 8, gaps = placing.rejections.count;
    uint8_t *bits = td_arena_alloc(writer.arena, size, 1, writer.err);
    if (!bits) return td_failure(writer.err);
    memset(bits, bad ? 0 : UINT8_MAX, size);
    for (size_t i = 0; i < gaps; i++) bits[td_gap_at(placing, i) / 8] ^= (uint8_t)(1 << td_gap_at(placing, i) % 8);
    *valid = (td_arrow_validity){bits, bad ? placing.count - (int64_t)gaps : (int64_t)gaps};
    return TD_OK;
}

static td_status write_errors(td_arrow_writer writer, td_placing placing, td_arrow_node node) {
    td_string *messages = td_arena_alloc(writer.arena, (size_t)placing.count, sizeof *messages, writer.err);
    if (!messages) return td_failure(writer.err);
    for (int64_t place = 0; place < placing.count; place++) messages[place] = td_str("");
    for (size_t i = 0; i < placing.rejections.count; i++)
        messages[td_gap_at(placing, i)] = placing.rejections.items[i].message;
    td_value errors = {.name = td_str("error")};
    errors.tensor = (td_tensor){.dtype = TD_STRING, .rank = 1, .shape = {placing.count}, .data = messages};
    column c = {writer, true, &errors, node, errors.name, placing.count};
    TD_TRY(mark_gaps(writer, placing, true, &c.valid));
    return write_column(&c);
}

td_status td_write_arrow_column(td_arrow_writer writer, const td_value *values, td_arrow_validity valid,
                                td_arrow_node node) {
    return write_column(&(column){writer, true, values, node, values->name, td_row_count(&values->tensor), valid});
}

static td_status write_batch(td_arrow_writer writer, const td_result *result, bool row_wise, td_arrow_node batch) {
    const td_values outputs = result->outputs;
    const td_rejections rejections = result->rejections;
    const int64_t length = row_wise ? td_reply_record_count(result) : 1;
    const td_placing placing = {rejections, writer.first_record, length};
    td_arrow_node_spec spec = {"+s", td_str(""), length, 1, outputs.count + result->lists_rejections};
    TD_TRY(td_arrow_node_open(batch, &spec, writer.err));

    td_arrow_validity good = {0};
    if (rejections.count) TD_TRY(mark_gaps(writer, placing, false, &good));
    for (size_t i = 0; i < outputs.count; i++) {
        td_value output = outputs.items[i];
        if (result->lists_rejections && td_string_is(output.name, "error"))
            return td_fail(writer.err, TD_ERR_UNWRITABLE, NULL,
                           "the output \"error\" has the name of the column for bad records' messages; rename it");
        TD_TRY(td_spread_rows(&output.tensor, placing, writer.arena, writer.err));
        td_arrow_node node = td_arrow_node_child(batch, i);
        TD_TRY(write_column(&(column){writer, row_wise, &output, node, output.name, length, good}));
    }
    return result->lists_rejections ? write_errors(writer, placing, td_arrow_node_child(batch, outputs.count)) : TD_OK;
}

td_status td_write_arrow(td_arrow_writer writer, const td_result *result, td_layout layout, td_arrow_node batch) {
    *batch.schema = (struct ArrowSchema){0};
    *batch.array = (struct ArrowArray){0};
    td_status status = write_batch(writer, result, layout == TD_LAYOUT_RECORDS, batch);
    if (status != TD_OK) td_arrow_node_release(batch);
    return status;
}

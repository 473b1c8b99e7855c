#include "core/reply/arrow_reply.h"

#include "core/reply/arrow_kept.h"
#include "core/rows/arrow/kept.h"
#include "core/rows/ipc/write/stream.h"
#include "core/tensor/ragged.h"

/* Columns that were kept from Arrow are written as they came, so the reply then has the request's batches. */
typedef struct {
    td_ipc_writer ipc;
    const td_result *result;
    size_t batch_count;
    int64_t written;              /* records, good and bad */
    size_t written_bad;           /* of those */
    struct ArrowSchema **schemas; /* these two have room for every column of one batch */
    struct ArrowArray **arrays;
} reply;

/* The result of the next `count` records. */
static td_status take_part(reply *r, int64_t count, td_result *part) {
    const td_output *out = r->ipc.out;
    const td_result *whole = r->result;
    const int64_t first_good = r->written - (int64_t)r->written_bad;
    size_t bad_end = r->written_bad;
    while (bad_end < whole->rejections.count && whole->rejections.items[bad_end].record < r->written + count) bad_end++;

    *part = *whole;
    part->rejections =
        (td_rejections){bad_end ? whole->rejections.items + r->written_bad : NULL, bad_end - r->written_bad};
    part->record_count = count - (int64_t)part->rejections.count;
    r->written += count;
    r->written_bad = bad_end;
    if (r->batch_count == 1) return TD_OK;

    TD_NEW(td_value, outputs, whole->outputs.count, out->arena, out->err);
    for (size_t i = 0; i < whole->outputs.count; i++) {
        outputs[i] = whole->outputs.items[i];
        TD_TRY(td_view_rows(&outputs[i].tensor, first_good, first_good + part->record_count, out->arena, out->err));
    }
    part->outputs.items = outputs;
    return TD_OK;
}

static td_status write_columns(reply *r, size_t number, const td_arrow_node *kept, td_arrow_node outputs) {
    const size_t kept_count = r->result->kept.count, count = kept_count + (size_t)outputs.schema->n_children;
    for (size_t i = 0; i < count; i++) {
        td_arrow_node column = i < kept_count ? kept[i] : td_arrow_node_child(outputs, i - kept_count);
        r->schemas[i] = column.schema;
        r->arrays[i] = column.array;
    }
    struct ArrowSchema schema = {.format = "+s", .n_children = (int64_t)count, .children = r->schemas};
    struct ArrowArray array = {.length = outputs.array->length, .n_children = (int64_t)count, .children = r->arrays};
    if (number == 0) TD_TRY(td_ipc_write_schema(&r->ipc, &schema));
    TD_TRY(td_ipc_write_batch(&r->ipc, (td_arrow_node){&schema, &array}));
    return number + 1 == r->batch_count ? td_ipc_write_end(&r->ipc, &schema) : TD_OK;
}

static td_status write_batch(reply *r, size_t number, const td_arrow_node *kept, int64_t count) {
    const td_arrow_writer writer = {r->ipc.out->arena, r->ipc.out->err, .first_record = r->written};
    td_result part;
    TD_TRY(take_part(r, count, &part));
    const td_arrow_node outputs = {&(struct ArrowSchema){0}, &(struct ArrowArray){0}};
    TD_TRY(td_write_arrow(writer, &part, TD_LAYOUT_RECORDS, outputs));
    td_status status = write_columns(r, number, kept, outputs);
    td_arrow_node_release(outputs);
    return status;
}

static td_status write_with_kept_fields(reply *r, td_arrow_node holder) {
    const td_arrow_writer writer = {r->ipc.out->arena, r->ipc.out->err};
    const size_t count = r->result->kept.count;
    TD_NEW(td_arrow_node, kept, count, writer.arena, writer.err);
    if (count) TD_TRY(td_arrow_node_open(holder, &(td_arrow_node_spec){"+s", td_str(""), 0, 1, count}, writer.err));
    for (size_t i = 0; i < count; i++) {
        kept[i] = td_arrow_node_child(holder, i);
        TD_TRY(td_write_kept_column(writer, r->result, i, kept[i]));
    }
    return write_batch(r, 0, kept, td_reply_record_count(r->result));
}

static td_status write_reply(td_output *out, const td_result *result, bool is_file) {
    const td_kept_fields *kept = &result->kept;
    const size_t most_columns = kept->count + result->outputs.count + 1;
    TD_NEW(struct ArrowSchema *, schemas, most_columns, out->arena, out->err);
    TD_NEW(struct ArrowArray *, arrays, most_columns, out->arena, out->err);
    reply r = {{out, is_file}, result, td_kept_batch_count(kept), .schemas = schemas, .arrays = arrays};
    for (size_t batch = 0; batch < r.batch_count; batch++) {
        const td_arrow_node *columns = td_kept_columns_of(kept, batch);
        TD_TRY(write_batch(&r, batch, columns, columns->array->length));
    }
    if (r.batch_count) return TD_OK;

    r.batch_count = 1;
    const td_arrow_node holder = {&(struct ArrowSchema){0}, &(struct ArrowArray){0}};
    td_status status = write_with_kept_fields(&r, holder);
    td_arrow_node_release(holder);
    return status;
}

td_status td_write_arrow_stream_result(td_output *out, const td_result *result, td_layout layout) {
    (void)layout;
    return write_reply(out, result, false);
}

td_status td_write_arrow_file_result(td_output *out, const td_result *result, td_layout layout) {
    (void)layout;
    return write_reply(out, result, true);
}

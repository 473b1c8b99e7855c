#include "core/io/csv/write.h"

#include "core/io/json/tensor_write.h"
#include "core/numbers/single.h"

#include <inttypes.h>

enum { CELL_NS = 16 };

/* Not "inf" or "nan", which a spreadsheet would look up as names. */
static bool is_unsigned_number(const char *at, const char *end) {
    double value;
    return at < end && (td_is_digit(*at) || *at == '.') && td_parse_float64(at, end, &value) == end;
}

static bool looks_like_formula(td_string text) {
    const char *at = text.bytes, *end = at + text.size;
    while (at < end && (*at == '\t' || *at == '\r' || *at == '\n')) at++; /* which a spreadsheet may drop */
    if (at == end) return false;
    return *at == '=' || *at == '@' || ((*at == '+' || *at == '-') && !is_unsigned_number(at + 1, end));
}

/* An empty text has quotes, unlike a null. So has one that a reader of semicolons or tabs would split. */
static bool needs_quotes(td_string text) {
    static const bool is_special[256] = {['"'] = 1, [','] = 1, [';'] = 1, ['\t'] = 1, ['\r'] = 1, ['\n'] = 1};
    if (!text.size || *text.bytes == ' ' || text.bytes[text.size - 1] == ' ') return true;
    for (size_t i = 0; i < text.size; i++)
        if (is_special[(uint8_t)text.bytes[i]]) return true;
    return false;
}

void td_csv_write_text(td_output *out, td_string text) {
    if (out->status == TD_OK) out->status = td_work_progress(&out->arena->work, CELL_NS + text.size, out->err);
    bool is_quoted = needs_quotes(text);
    if (is_quoted) td_output_text(out, "\"");
    if (text.size && looks_like_formula(text)) td_output_text(out, "'");
    for (const char *quote; is_quoted && text.size && (quote = memchr(text.bytes, '"', text.size));) {
        td_output_copy(out, text.bytes, (size_t)(quote + 1 - text.bytes));
        td_output_text(out, "\"");
        text = td_span(quote + 1, text.bytes + text.size);
    }
    td_output_copy(out, text.bytes, text.size);
    td_output_text(out, is_quoted ? "\"," : ",");
}

void td_csv_end_row(td_output *out, size_t start) {
    if (out->status != TD_OK) return;
    out->at--;
    td_output_text(out, td_output_size(out) == start ? "\"\"\n" : "\n"); /* readers pass over a blank line */
}

static td_status write_rows_as_json(td_csv_column *column, const td_output *out) {
    size_t count = (size_t)td_row_count(&column->value->tensor);
    TD_NEW(td_string, texts, count, out->arena, out->err);
    td_output json = {.arena = out->arena, .err = out->err, .spelling = out->spelling};
    td_row_writer *rows;
    TD_TRY(td_row_writer_start(&rows, &json, column->value, TD_ROWS_AS_JSON));
    for (size_t row = 0; row < count; row++) {
        size_t start = td_output_size(&json);
        TD_TRY(td_write_next_row(rows));
        texts[row].size = td_output_size(&json) - start - strlen(",");
    }
    td_string all;
    TD_TRY(td_output_as_text(&json, &all));
    for (size_t row = 0; row < count; row++) {
        texts[row].bytes = all.bytes;
        all.bytes += texts[row].size + strlen(",");
    }
    column->texts = texts;
    return TD_OK;
}

td_status td_csv_column_start(td_csv_column *column, td_output *out, const td_value *value) {
    const td_tensor *tensor = &value->tensor;
    bool is_numbered = !tensor->ragged && tensor->rank == 2 && tensor->shape[1] > 0;
    *column = (td_csv_column){value, is_numbered, is_numbered ? (size_t)tensor->shape[1] : 1};
    if (!is_numbered && (tensor->ragged || tensor->rank > 1)) return write_rows_as_json(column, out);
    if (tensor->dtype != TD_STRING) return td_row_writer_start(&column->numbers, out, value, TD_ROWS_AS_CELLS);
    column->texts = tensor->data;
    return TD_OK;
}

td_status td_csv_write_row(const td_csv_column *column, td_output *out, int64_t row) {
    if (column->numbers) return td_write_next_row(column->numbers);
    for (size_t i = (size_t)row * column->width, end = i + column->width; i < end && out->status == TD_OK; i++) {
        if (!td_is_utf8(column->texts[i]))
            return td_fail(out->err, TD_ERR_UNWRITABLE, NULL,
                           "row %" PRId64 " of output %s, %s, is not UTF-8 and so cannot go out as CSV", row,
                           td_quote(column->value->name).text, td_quote(column->texts[i]).text);
        td_csv_write_text(out, column->texts[i]);
    }
    return out->status;
}

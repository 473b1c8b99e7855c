#include "core/rows/arrow/sifted_field.h"

enum { FEWEST_ROWS = 16 };

typedef struct {
    const td_arrow_field *field;
    td_records *into;
    td_column *column;
    bool *is_rejected;
    bool *is_bad; /* in this field */
} sifted_field;

static td_status read_some(const sifted_field *s, size_t first, size_t end) {
    td_arrow_field some = *s->field;
    td_cells *cells = &some.cells;
    cells->count = end - first;
    if (cells->picks)
        cells->picks += first;
    else
        cells->first += (int64_t)first;
    if (cells->nulls) cells->nulls = memchr(cells->nulls + first, 1, cells->count) ? cells->nulls + first : NULL;
    td_column_mark mark;
    td_column_set_mark(s->column, &mark);
    td_status status = td_arrow_add_field(&some, s->column);
    if (td_is_refusal(status)) td_column_roll_back(s->column, &mark);
    return status;
}

/* Follows the failure of the rows from `first` on. A shape may be wrong only beside that of another bad record. */
static td_status reject_blamed(const sifted_field *s, size_t first, td_status status) {
    int64_t blamed = s->into->err->row;
    if (!td_is_refusal(status) || status == TD_ERR_SHAPE || blamed < 0) return status;
    size_t row = first + (size_t)blamed;
    s->is_bad[row] = true;
    if (s->is_rejected[row]) return TD_OK;
    s->is_rejected[row] = true;
    return td_reject_row(s->into->inputs, s->into->count + (int64_t)row, status);
}

/* A refused attempt may have worked on all its rows, so it takes about as many as have just been good. */
static td_status read_good_rows(const sifted_field *s) {
    const size_t count = s->field->cells.count;
    for (size_t first = 0, good_since = 0; first < count;) {
        if (s->is_bad[first]) {
            TD_TRY(td_column_omit_row(s->column));
            good_since = ++first;
            continue;
        }
        size_t end = first + (first - good_since) + FEWEST_ROWS;
        if (end > count) end = count;
        const bool *bad = memchr(s->is_bad + first, true, end - first);
        if (bad) end = (size_t)(bad - s->is_bad);
        td_status status = read_some(s, first, end);
        if (status == TD_OK)
            first = end;
        else
            TD_TRY(reject_blamed(s, first, status));
    }
    return TD_OK;
}

td_status td_arrow_sift_field(const td_arrow_field *field, td_records *into, size_t input, bool *is_rejected) {
    if (field->starred.offsets || field->absent || !field->cells.count) return td_arrow_read_field(field, into, input);
    sifted_field s = {field, into};
    s.is_rejected = is_rejected;
    TD_TRY(td_records_column(into, input, &s.column));
    td_status status = read_some(&s, 0, field->cells.count);
    if (!td_is_refusal(status)) return status;
    TD_NEW(bool, is_bad, field->cells.count, into->arena, into->err);
    s.is_bad = is_bad;
    TD_TRY(reject_blamed(&s, 0, status));
    return read_good_rows(&s);
}

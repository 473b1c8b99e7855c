#include "clients/python/native/outcome.h"

#include "api/service/status.h"
#include "clients/python/native/outputs.h"
#include "core/job/pieces.h"
#include "core/rows/csv/cut.h"
#include "core/rows/csv/header.h"

/* Takes over `item`. After an exception, which a NULL item stands for, the list is released and becomes NULL. */
static void append(PyObject **list, PyObject *item) {
    if (!item || PyList_Append(*list, item) != 0) Py_CLEAR(*list);
    Py_DecRef(item);
}

static PyObject *decoded(td_string text) {
    return PyUnicode_DecodeUTF8(text.bytes, (Py_ssize_t)text.size, "backslashreplace");
}

static PyObject *bytes_of(const void *data, size_t size) {
    return PyBytes_FromStringAndSize(data, (Py_ssize_t)size);
}

static td_string record_text(const td_inputs *inputs, int64_t record, char separator) {
    if (!inputs->text.bytes) return td_str("");
    const char *start = ((const char **)inputs->record_starts.bytes)[record - inputs->options.first_record];
    /* A quote that never closes is a bad record only on the last line. */
    td_csv row = {start, start, inputs->text.bytes + inputs->text.size, separator, td_csv_keeps_spaces(inputs->stored)};
    if (separator == TD_JSON_LINES) return td_span(start, td_csv_find_cell_end(start, row.end, '\n'));
    td_csv_pass_row(&row);
    while (row.at > start && td_csv_is_line_end(row.at[-1])) row.at--;
    return td_span(start, row.at);
}

static PyObject *rejects_of(const td_run *run, char separator) {
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < run->result.rejections.count; i++) {
        const td_rejection *bad = &run->result.rejections.items[i];
        append(&list,
               Py_BuildValue("(LsNN)", (long long)bad->record, td_problem_of(bad->code).code, decoded(bad->reason),
                             decoded(record_text(&run->job.inputs, bad->record, separator))));
    }
    return list;
}

static PyObject *defaults_of(const td_run *run) {
    const td_inputs *inputs = &run->job.inputs;
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < inputs->stored->input_count; i++)
        append(&list, PyLong_FromUnsignedLongLong(inputs->defaults ? inputs->defaults[i].count : 0));
    return list;
}

/* Appends the position of each input at or below `node` whose field some record had. One may come several times. */
static void append_found(PyObject **list, const td_records *records, const td_path_node *node) {
    for (size_t i = 0; *list && records->nodes[node->number].seen_in && i < node->input_count; i++)
        if (node->depth >= records->stored->inputs[node->inputs[i]].path.list_depth)
            append(list, PyLong_FromSize_t(node->inputs[i]));
    for (size_t i = 0; *list && i < node->member_count; i++)
        if (node->members[i].node->depth == node->depth + 1) append_found(list, records, node->members[i].node);
}

static td_kept_field kept_field(const td_inputs *inputs, int64_t row, size_t position) {
    return ((const td_kept_field *)inputs->kept_fields.bytes)[(size_t)row * inputs->options.kept_count + position];
}

/* Of the good rows. A piece is far too small for its text to overflow an offset. */
static PyObject *kept_buffers(td_python_call *call, const td_records *records, size_t position) {
    td_run *run = &call->run;
    const size_t count = (size_t)run->result.record_count, validity_size = (count + 7) / 8;
    uint8_t *validity = td_arena_zeroed(&run->arena, validity_size, 1, &run->err);
    int32_t *offsets = validity ? td_arena_zeroed(&run->arena, count + 1, sizeof *offsets, &run->err) : NULL;
    td_status status = offsets ? TD_OK : td_failure(&run->err);
    td_buffer text = {0};
    const td_rejections bad = run->result.rejections;
    for (size_t good = 0, passed = 0; status == TD_OK && good < count;) {
        int64_t row = (int64_t)(good + passed);
        if (passed < bad.count && bad.items[passed].record == records->inputs->options.first_record + row) {
            passed++;
            continue;
        }
        td_kept_field field = kept_field(records->inputs, row, position);
        if (!td_kept_is_null(field)) {
            validity[good / 8] |= (uint8_t)(1U << good % 8);
            status = td_buffer_append(&text, field.text.bytes, field.text.size, &run->arena, &run->err);
        }
        offsets[++good] = (int32_t)text.size;
    }
    if (status != TD_OK) return td_python_fail(call, status);
    return Py_BuildValue("(NNN)", bytes_of(validity, validity_size), bytes_of(offsets, (count + 1) * sizeof *offsets),
                         bytes_of(text.bytes, text.size));
}

/* A back-fill sets its bad rows aside, so they have no places among the outputs. This forgets them, so it is last. */
static PyObject *good_rows_of(td_python_call *call) {
    call->run.result.rejections = (td_rejections){0};
    call->run.result.lists_rejections = false;
    return td_python_arrow(call);
}

PyObject *td_python_outcome(td_python_call *call, const td_records *records, char separator) {
    PyObject *kept = PyList_New(0);
    for (size_t i = 0; kept && i < records->inputs->options.kept_count; i++)
        append(&kept, kept_buffers(call, records, i));
    PyObject *rejects = kept ? rejects_of(&call->run, separator) : NULL;
    PyObject *defaults = rejects ? defaults_of(&call->run) : NULL;
    PyObject *outputs = defaults ? good_rows_of(call) : NULL;
    PyObject *found = outputs ? PyList_New(0) : NULL;
    append_found(&found, records, records->stored->paths.root);
    return Py_BuildValue("(NNNNKNN)", outputs, rejects, defaults, PyBool_FromLong(records->inputs->has_input),
                         (unsigned long long)call->run.arena.work.charged, kept, found);
}

typedef enum { ABSENT, NULL_VALUE, BOOL, INTEGER, LONG_INTEGER, FRACTION, OTHER, KIND_COUNT } kind;

/* An integer is one that float64 holds, and a long one needs int64. */
static kind kind_of(td_kept_field field) {
    if (td_kept_is_null(field)) return field.text.bytes ? NULL_VALUE : ABSENT;
    td_string text = field.text;
    if (!field.is_json || *text.bytes == '[' || *text.bytes == '{') return OTHER;
    if (*text.bytes == 't' || *text.bytes == 'f') return BOOL;
    bool is_negative = *text.bytes == '-';
    text = (td_string){text.bytes + is_negative, text.size - is_negative};
    for (size_t i = 0; i < text.size; i++)
        if (!td_is_digit(text.bytes[i])) return FRACTION;
    uint64_t magnitude;
    if (!td_parse_digits(text, &magnitude) || magnitude > (uint64_t)INT64_MAX + is_negative) return OTHER;
    return magnitude <= 1ULL << 53 ? INTEGER : LONG_INTEGER;
}

static PyObject *kinds_at(const td_records *records, size_t position) {
    static const char *const names[KIND_COUNT] = {"absent",       "null",     "bool", "integer",
                                                  "long integer", "fraction", "other"};
    bool seen[KIND_COUNT] = {0};
    for (int64_t row = 0; row < records->count; row++) seen[kind_of(kept_field(records->inputs, row, position))] = true;
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < KIND_COUNT; i++)
        if (seen[i]) append(&list, PyUnicode_FromString(names[i]));
    return list;
}

PyObject *td_python_kept_kinds(const td_records *records) {
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < records->inputs->options.kept_count; i++) append(&list, kinds_at(records, i));
    return list;
}

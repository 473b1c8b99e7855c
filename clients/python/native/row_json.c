#include "clients/python/native/row_json.h"

#include "clients/python/native/outputs.h"
#include "core/memory/buffer.h"
#include "core/numbers/single.h"
#include "core/rows/arrow/abi.h"

#include <math.h>

typedef struct {
    const struct ArrowSchema *schema;
    const struct ArrowArray *batch;
    PyObject *prefixes, *written;
    td_python_call call;
    td_buffer text; /* of one row */
} row_writer;

static td_status put(row_writer *writer, td_string text) {
    return td_buffer_append(&writer->text, text.bytes, text.size, &writer->call.run.arena, &writer->call.run.err);
}

static td_status put_str(row_writer *writer, PyObject *str) {
    td_string text;
    return str && td_python_convert_text(str, &text) ? put(writer, text) : TD_PYTHON_RAISED;
}

static td_status put_integer(row_writer *writer, int64_t value) {
    char digits[TD_NUMBER_ROOM];
    return put(writer, td_span(digits, td_format_int64(digits, value)));
}

static td_status put_float(row_writer *writer, double value) {
    if (!isfinite(value)) return put(writer, td_str(isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity"));
    char digits[TD_NUMBER_ROOM];
    return put(writer, td_span(digits, td_format_numpy_float64(digits, value)));
}

static td_status put_escape(row_writer *writer, uint8_t c) {
    static const char hex[] = "0123456789abcdef";
    static const char letters['\\' + 1] = {
        ['"'] = '"', ['\\'] = '\\', ['\b'] = 'b', ['\f'] = 'f', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'};
    if (letters[c]) return put(writer, (td_string){(char[]){'\\', letters[c]}, 2});
    return put(writer, (td_string){(char[]){'\\', 'u', '0', '0', hex[c / 16], hex[c % 16]}, 6});
}

static td_status put_text(row_writer *writer, const char *bytes, int64_t start, int64_t end) {
    if (start == end) return put(writer, td_str("\"\"")); /* then there may be no bytes at all */
    TD_TRY(put(writer, td_str("\"")));
    for (int64_t i = start; i < end; i++) {
        uint8_t c = (uint8_t)bytes[i];
        if (c >= ' ' && c != '"' && c != '\\') continue;
        TD_TRY(put(writer, td_span(bytes + start, bytes + i)));
        TD_TRY(put_escape(writer, c));
        start = i + 1;
    }
    TD_TRY(put(writer, td_span(bytes + start, bytes + end)));
    return put(writer, td_str("\""));
}

static td_status put_cell(row_writer *writer, const char *format, const struct ArrowArray *column, int64_t row) {
    if (!format[0] || format[1] || !strchr("ilfguU", format[0]) || column->dictionary) {
        PyErr_Format(PyExc_TypeError, "a column of format %s must come written", format);
        return TD_PYTHON_RAISED;
    }
    const int64_t i = column->offset + row;
    const uint8_t *validity = column->buffers[0];
    if (validity && !(validity[i / 8] >> i % 8 & 1)) return put(writer, td_str("null"));
    const int32_t *narrow = column->buffers[1];
    const int64_t *wide = column->buffers[1];
    switch (format[0]) {
    case 'i': return put_integer(writer, narrow[i]);
    case 'l': return put_integer(writer, wide[i]);
    case 'f': return put_float(writer, ((const float *)column->buffers[1])[i]);
    case 'g': return put_float(writer, ((const double *)column->buffers[1])[i]);
    case 'u': return put_text(writer, column->buffers[2], narrow[i], narrow[i + 1]);
    default: return put_text(writer, column->buffers[2], wide[i], wide[i + 1]);
    }
}

/* `turn` is the row's place among those that are wanted. */
static td_status put_row(row_writer *writer, int64_t row, Py_ssize_t turn) {
    const struct ArrowArray *batch = writer->batch;
    if (row < 0 || row >= batch->length) {
        if (!PyErr_Occurred()) PyErr_Format(PyExc_IndexError, "the batch has no row %lld", (long long)row);
        return TD_PYTHON_RAISED;
    }
    writer->text.size = 0;
    TD_TRY(put(writer, td_str("{")));
    for (Py_ssize_t i = 0; i < batch->n_children; i++) {
        TD_TRY(put_str(writer, PyList_GetItem(writer->prefixes, i)));
        PyObject *written = PyList_GetItem(writer->written, i);
        if (written == Py_None)
            TD_TRY(put_cell(writer, writer->schema->children[i]->format, batch->children[i], batch->offset + row));
        else
            TD_TRY(put_str(writer, written ? PyList_GetItem(written, turn) : NULL));
    }
    return put(writer, td_str("}"));
}

PyObject *td_python_json_rows(PyObject *Py_UNUSED(module), PyObject *args) {
    row_writer writer = {0};
    PyObject *schema, *batch, *positions;
    if (!PyArg_ParseTuple(args, "OOO!O!O!", &schema, &batch, &PyList_Type, &positions, &PyList_Type, &writer.prefixes,
                          &PyList_Type, &writer.written))
        return NULL;
    writer.schema = PyCapsule_GetPointer(schema, TD_SCHEMA_CAPSULE);
    writer.batch = writer.schema ? PyCapsule_GetPointer(batch, TD_ARRAY_CAPSULE) : NULL;
    if (!writer.batch) return NULL;
    td_python_start(&writer.call, NULL);
    PyObject *rows = PyList_New(PyList_Size(positions));
    for (Py_ssize_t turn = 0; rows && turn < PyList_Size(rows); turn++) {
        td_status status = put_row(&writer, PyLong_AsLongLong(PyList_GetItem(positions, turn)), turn);
        PyObject *row = status == TD_OK ? PyUnicode_DecodeUTF8(writer.text.bytes, (Py_ssize_t)writer.text.size, NULL)
                                        : td_python_fail(&writer.call, status);
        if (!row || PyList_SetItem(rows, turn, row) != 0) Py_CLEAR(rows);
    }
    td_run_end(&writer.call.run);
    return rows;
}

#include "clients/python/native/backfill.h"

#include "clients/python/native/outcome.h"
#include "clients/python/native/outputs.h"
#include "core/job/pieces.h"
#include "core/rows/arrow/read.h"

static const char reader_capsule[] = "tensord.reader";

/* What a text's head has said. Threads share it. */
typedef struct {
    PyObject *arguments; /* of open_text: they own the pipeline, the head and the names */
    const td_loaded *loaded;
    td_run opening; /* whose arena holds the header */
    td_pieces pieces;
} text_reader;

static const td_read_options backfill_options = {
    .skips_bad_records = true, .ignores_extra_fields = true, .needs_utf8_outputs = true};

static void release_reader(PyObject *capsule) {
    text_reader *reader = PyCapsule_GetPointer(capsule, reader_capsule);
    td_run_end(&reader->opening);
    Py_DecRef(reader->arguments);
    free(reader);
}

/* None gives NULL bytes. */
static int convert_text(PyObject *object, td_string *text) {
    *text = (td_string){0};
    return object == Py_None || td_python_convert_text(object, text);
}

/* A pyarrow.Buffer. The limited API of Python 3.10 has no buffer protocol. */
static int convert_block(PyObject *buffer, td_string *block) {
    Py_ssize_t size = PyObject_Size(buffer);
    PyObject *address = size < 0 ? NULL : PyObject_GetAttrString(buffer, "address");
    if (!address) return false;
    *block = size ? (td_string){PyLong_AsVoidPtr(address), (size_t)size} : td_str("");
    Py_DecRef(address);
    return block->bytes != NULL;
}

static int convert_reader(PyObject *capsule, const text_reader **reader) {
    return (*reader = PyCapsule_GetPointer(capsule, reader_capsule)) != NULL;
}

static td_status set_fields(td_job *job, PyObject *keep, PyObject *partition) {
    td_read_options *options = &job->inputs.options;
    options->kept_count = (size_t)PyTuple_Size(keep);
    TD_NEW(td_string, kept, options->kept_count, job->arena, job->err);
    for (size_t i = 0; i < options->kept_count; i++)
        if (!convert_text(PyTuple_GetItem(keep, (Py_ssize_t)i), &kept[i])) return TD_PYTHON_RAISED;
    options->kept_names = kept;

    options->common_count = (size_t)PyTuple_Size(partition);
    TD_NEW(td_common_field, common, options->common_count, job->arena, job->err);
    for (size_t i = 0; i < options->common_count; i++)
        if (!PyArg_Parse(PyTuple_GetItem(partition, (Py_ssize_t)i), "(O&O&)", convert_text, &common[i].name,
                         convert_text, &common[i].text))
            return TD_PYTHON_RAISED;
    options->common_fields = common;
    return TD_OK;
}

PyObject *td_python_open_text(PyObject *Py_UNUSED(module), PyObject *args) {
    const td_loaded *loaded;
    td_string head;
    int is_whole_text;
    const char *separator;
    PyObject *keep, *partition;
    if (!PyArg_ParseTuple(args, "O&O&pyO!O!", td_python_convert_loaded, &loaded, convert_text, &head, &is_whole_text,
                          &separator, &PyTuple_Type, &keep, &PyTuple_Type, &partition))
        return NULL;
    text_reader *reader = calloc(1, sizeof *reader);
    if (!reader) return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(reader, reader_capsule, release_reader);
    if (!capsule) {
        free(reader);
        return NULL;
    }
    reader->arguments = Py_NewRef(args);
    reader->loaded = loaded;
    td_run_start(&reader->opening, loaded, NULL, NULL);
    td_job *job = &reader->opening.job;
    job->inputs.options = backfill_options;
    td_status status = set_fields(job, keep, partition);
    if (status == TD_OK) status = td_pieces_open(&reader->pieces, job, head, is_whole_text, *separator);
    if (status == TD_OK)
        return Py_BuildValue("(NnL)", capsule, (Py_ssize_t)reader->pieces.start,
                             (long long)reader->pieces.options.first_line);
    if (!PyErr_Occurred()) td_python_raise(job->err);
    Py_DecRef(capsule);
    return NULL;
}

PyObject *td_python_cut_text(PyObject *Py_UNUSED(module), PyObject *args) {
    const text_reader *reader;
    td_string text;
    Py_ssize_t start;
    long long line, most_records;
    int is_last;
    if (!PyArg_ParseTuple(args, "O&O&nLLp", convert_reader, &reader, convert_block, &text, &start, &line, &most_records,
                          &is_last))
        return NULL;
    if ((size_t)start > text.size) return PyErr_Format(PyExc_ValueError, "the start is outside the text");
    td_string rest = td_span(text.bytes + start, text.bytes + text.size);
    td_cut cut;
    td_error err;
    PyThreadState *thread = PyEval_SaveThread();
    td_status status = td_cut_piece(&reader->pieces, rest, line, most_records, is_last, &cut, &err);
    PyEval_RestoreThread(thread);
    if (status != TD_OK) return td_python_raise(&err);
    if (!cut.size) return Py_NewRef(Py_None);
    return Py_BuildValue("(nLL)", start + (Py_ssize_t)cut.size, (long long)cut.records, (long long)cut.lines);
}

/* Takes the GIL back, and ends the run. */
static PyObject *finish(td_python_call *call, td_status status, const td_records *records, char separator) {
    if (status == TD_OK) status = td_run_execute(&call->run);
    td_python_take_gil(call);
    bool is_done = status == TD_OK && !call->interrupted;
    PyObject *outcome = is_done ? td_python_outcome(call, records, separator) : td_python_fail(call, status);
    td_run_end(&call->run);
    return outcome;
}

static bool parse_piece(PyObject *args, const text_reader **reader, td_piece *piece) {
    long long record, line;
    if (!PyArg_ParseTuple(args, "O&O&LL", convert_reader, reader, convert_block, &piece->text, &record, &line))
        return false;
    piece->first_record = record;
    piece->first_line = line;
    return true;
}

PyObject *td_python_survey(PyObject *Py_UNUSED(module), PyObject *args) {
    const text_reader *reader;
    td_piece piece;
    if (!parse_piece(args, &reader, &piece)) return NULL;
    td_python_call call;
    td_python_start(&call, reader->loaded);
    td_records records;
    td_status status = td_read_piece(&reader->pieces, &call.run.job, piece, &records);
    PyObject *kinds = status == TD_OK ? td_python_kept_kinds(&records) : td_python_fail(&call, status);
    td_run_end(&call.run);
    return kinds;
}

PyObject *td_python_backfill_text(PyObject *Py_UNUSED(module), PyObject *args) {
    const text_reader *reader;
    td_piece piece;
    if (!parse_piece(args, &reader, &piece)) return NULL;
    td_python_call call;
    td_python_start(&call, reader->loaded);
    td_python_release_gil(&call);
    td_records records;
    td_status status = td_read_piece(&reader->pieces, &call.run.job, piece, &records);
    return finish(&call, status, &records, reader->pieces.header.separator);
}

static td_status read_batch(td_inputs *inputs, const struct ArrowSchema *schema, const struct ArrowArray *batch,
                            td_records *records) {
    TD_TRY(td_records_start(records, inputs, &td_place_rows));
    TD_TRY(td_read_arrow_batch(records, schema, batch));
    return td_records_finish(records);
}

PyObject *td_python_backfill_batch(PyObject *Py_UNUSED(module), PyObject *args) {
    const td_loaded *loaded;
    PyObject *schema_capsule, *batch_capsule;
    long long first_record;
    if (!PyArg_ParseTuple(args, "O&OOL", td_python_convert_loaded, &loaded, &schema_capsule, &batch_capsule,
                          &first_record))
        return NULL;
    const struct ArrowSchema *schema = PyCapsule_GetPointer(schema_capsule, TD_SCHEMA_CAPSULE);
    const struct ArrowArray *batch = schema ? PyCapsule_GetPointer(batch_capsule, TD_ARRAY_CAPSULE) : NULL;
    if (!batch) return NULL;
    td_python_call call;
    td_python_start(&call, loaded);
    td_python_release_gil(&call);
    td_inputs *inputs = &call.run.job.inputs;
    inputs->options = backfill_options;
    inputs->options.first_record = first_record;
    td_records records;
    td_status status = read_batch(inputs, schema, batch, &records);
    return finish(&call, status, &records, '\0');
}

PyObject *td_python_may_read(PyObject *Py_UNUSED(module), PyObject *args) {
    const td_loaded *loaded;
    td_string name;
    if (!PyArg_ParseTuple(args, "O&O&", td_python_convert_loaded, &loaded, convert_text, &name)) return NULL;
    return PyBool_FromLong(td_may_be_field(td_loaded_stored(loaded)->paths.root, name));
}

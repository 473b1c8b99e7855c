#include "core/io/npy.h"

#include "api/run/codecs.h"

#include <inttypes.h>
#include <stdio.h>

enum { PREFIX_SIZE = 10, HEADER_ALIGNMENT = 64, LONGEST_HEADER = 320 };

static td_status npy_decode(td_job *job) {
    td_value *input = td_job_add_input(job, (td_string){0});
    if (!input) return td_failure(job->err);
    return td_npy_read(job->body, &input->place, &input->tensor, job->arena, job->err);
}

static void write_header(td_output *out, const td_tensor *tensor, size_t item_size) {
    if (!td_output_room(out, LONGEST_HEADER)) return;
    td_phrase shape = {""};
    for (int axis = 0; axis < tensor->rank; axis++)
        shape = td_phrase_of("%s%s%" PRId64, shape.text, axis ? ", " : "", tensor->shape[axis]);
    memset(out->at, ' ', LONGEST_HEADER);
    size_t size = PREFIX_SIZE + (size_t)snprintf(out->at + PREFIX_SIZE, LONGEST_HEADER - PREFIX_SIZE,
                                                 "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (%s%s), }",
                                                 td_dtype_size(tensor->dtype) == 1 ? '|' : '<',
                                                 td_dtypes[tensor->dtype].numpy_kind, item_size, shape.text,
                                                 tensor->rank == 1 ? "," : "");
    out->at[size] = ' ';
    size = (size / HEADER_ALIGNMENT + 1) * HEADER_ALIGNMENT;
    out->at[size - 1] = '\n';
    uint16_t length = (uint16_t)(size - PREFIX_SIZE);
    memcpy(mempcpy(out->at, TD_NPY_MAGIC "\x01", 8), &length, sizeof length);
    out->at += size;
}

/* Counts the code points, and stores them if `out` is set. SIZE_MAX if NumPy's padded strings would change the text. */
static size_t widen(td_string text, uint32_t *out) {
    size_t count = 0;
    uint32_t code_point = 1;
    for (const char *at = text.bytes, *end = at + text.size; at < end; count++) {
        size_t size = td_utf8_decode(at, end, &code_point);
        if (!size) return SIZE_MAX;
        if (out) out[count] = code_point;
        at += size;
    }
    return code_point ? count : SIZE_MAX;
}

static td_status write_strings(td_job *job, td_output *out, const td_tensor *tensor) {
    const td_string *strings = tensor->data;
    size_t count = td_tensor_count(tensor), width = 1;
    TD_TRY(td_arena_charge_bytes(job->arena, td_text_bytes(tensor), job->err));
    for (size_t i = 0; i < count; i++) {
        size_t length = widen(strings[i], NULL);
        if (length == SIZE_MAX)
            return td_fail(
                job->err, TD_ERR_NOT_ACCEPTABLE, NULL,
                ".npy cannot hold the string %s, which ends with NUL or is not UTF-8; the binary form of /v2 "
                "carries any bytes, and application/json a NUL",
                td_element_text(tensor, i).text);
        if (length > width) width = length;
    }
    TD_NEW(uint32_t, wide, td_size_mul(count, width), job->arena, job->err);
    for (size_t i = 0; i < count; i++) widen(strings[i], wide + i * width);
    write_header(out, tensor, width);
    td_output_refer(out, wide, count * width * sizeof *wide);
    return TD_OK;
}

static td_status npy_encode(td_job *job, td_output *out) {
    if (job->outputs.count != 1 || job->outputs.items->tensor.ragged)
        return td_fail(job->err, TD_ERR_NOT_ACCEPTABLE, NULL,
                       ".npy holds one dense tensor, but the result %s; send Accept: application/x-safetensors or "
                       "application/json",
                       job->outputs.count == 1 ? "is ragged"
                                               : td_phrase_of("has %zu outputs", job->outputs.count).text);
    const td_tensor *tensor = &job->outputs.items->tensor;
    if (tensor->dtype == TD_STRING) return write_strings(job, out, tensor);
    write_header(out, tensor, td_dtype_size(tensor->dtype));
    td_output_refer(out, tensor->data, td_tensor_bytes(tensor));
    return TD_OK;
}

const td_codec td_npy_codec = {"application/x-npy", npy_decode, npy_encode};

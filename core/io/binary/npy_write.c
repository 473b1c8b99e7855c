#include "core/io/binary/npy.h"

#include <inttypes.h>
#include <stdio.h>

enum { PREFIX_SIZE = 10, HEADER_ALIGNMENT = 64, LONGEST_HEADER = 320 };

static void write_header(td_output *out, const td_tensor *tensor, size_t item_size) {
    if (!td_output_room(out, LONGEST_HEADER)) return;
    td_phrase shape = {""};
    for (int axis = 0; axis < tensor->rank; axis++)
        shape = td_phrase_of("%s%s%" PRId64, shape.text, axis ? ", " : "", tensor->shape[axis]);
    memset(out->at, ' ', LONGEST_HEADER);
    char byte_order = td_dtype_size(tensor->dtype) == 1 ? '|' : '<';
    int text_size = snprintf(out->at + PREFIX_SIZE, LONGEST_HEADER - PREFIX_SIZE,
                             "{'descr': '%c%c%zu', 'fortran_order': False, 'shape': (%s%s), }", byte_order,
                             td_dtypes[tensor->dtype].numpy_kind, item_size, shape.text, tensor->rank == 1 ? "," : "");
    size_t size = PREFIX_SIZE + (size_t)text_size;
    out->at[size] = ' '; /* in place of snprintf's NUL */
    size = (size / HEADER_ALIGNMENT + 1) * HEADER_ALIGNMENT;
    out->at[size - 1] = '\n';
    uint16_t length = (uint16_t)(size - PREFIX_SIZE);
    static const char magic_and_version[] = TD_NPY_MAGIC "\x01"; /* its NUL is the minor version */
    memcpy(out->at, magic_and_version, sizeof magic_and_version);
    memcpy(out->at + sizeof magic_and_version, &length, sizeof length);
    out->at += size;
}

/* Counts the code points, and stores them if `wide` is set. SIZE_MAX if NumPy's padded strings would change it. */
static td_status widen(td_output *out, td_string text, uint32_t *wide, size_t *length) {
    size_t count = 0;
    uint32_t code_point = 1;
    *length = SIZE_MAX;
    for (const char *at = text.bytes, *end = at + text.size; at < end;) {
        size_t size = td_utf8_decode(at, end, &code_point);
        if (!size) return TD_OK;
        if (wide) wide[count] = code_point;
        at += size;
        if (++count % TD_TILE == 0) TD_TRY(td_work_poll(&out->arena->work, out->err));
    }
    if (code_point) *length = count;
    return td_work_progress(&out->arena->work, sizeof text + text.size, out->err);
}

static td_status write_strings(td_output *out, const td_tensor *tensor) {
    const td_string *strings = tensor->data;
    size_t count = td_tensor_count(tensor), width = 1;
    TD_TRY(td_arena_charge_bytes(out->arena, td_text_bytes(tensor), out->err));
    for (size_t i = 0; i < count; i++) {
        size_t length;
        TD_TRY(widen(out, strings[i], NULL, &length));
        if (length == SIZE_MAX) {
            td_error_set(out->err, TD_ERR_UNWRITABLE, NULL,
                         ".npy cannot hold the string %s, which ends with NUL or is not UTF-8",
                         td_element_text(tensor, i).text);
            return td_error_advise(out->err, TD_ASK_FOR_RAW_BYTES_OR_JSON);
        }
        if (length > width) width = length;
    }
    TD_NEW(uint32_t, wide, td_size_mul(count, width), out->arena, out->err);
    for (size_t i = 0, length; i < count; i++) TD_TRY(widen(out, strings[i], wide + i * width, &length));
    write_header(out, tensor, width);
    td_output_refer(out, wide, count * width * sizeof *wide);
    return TD_OK;
}

td_status td_npy_write(td_output *out, const td_tensor *tensor) {
    if (tensor->dtype == TD_STRING) return write_strings(out, tensor);
    if (tensor->dtype == TD_BFLOAT16)
        return td_fail(out->err, TD_ERR_UNWRITABLE, NULL,
                       ".npy cannot hold bfloat16; ask for safetensors or JSON, or Cast to float32");
    write_header(out, tensor, td_dtype_size(tensor->dtype));
    td_output_refer(out, tensor->data, td_tensor_bytes(tensor));
    return TD_OK;
}

#include "core/io/flat.h"

#include "core/tensor/ragged.h"

#include <inttypes.h>

static bool has_only_zeros_and_ones(td_string bytes) {
    unsigned char all = 0;
    for (size_t i = 0; i < bytes.size; i++) all |= (unsigned char)bytes.bytes[i];
    return all <= 1;
}

td_status td_adopt_bytes(td_tensor *tensor, td_string bytes, const char *what, const td_place *place, td_arena *arena,
                         td_error *err) {
    size_t width = td_dtype_size(tensor->dtype);
    uint64_t needed = td_tensor_size_if(tensor, width);
    if (needed != bytes.size)
        return td_fail(err, TD_ERR_MALFORMED, place, "%s is %s %s, which takes %s%" PRIu64 " bytes, but it has %zu",
                       what, td_dtype_name(tensor->dtype), td_shape_text(tensor).text,
                       needed == UINT64_MAX ? "over " : "", needed, bytes.size);
    TD_TRY(td_tensor_check_size(tensor, arena, err));
    tensor->data = (void *)bytes.bytes;
    if (tensor->dtype == TD_BOOL ? has_only_zeros_and_ones(bytes) : (uintptr_t)bytes.bytes % width == 0) return TD_OK;
    TD_TRY(td_tensor_alloc(tensor, arena, err));
    if (tensor->dtype != TD_BOOL)
        memcpy(tensor->data, bytes.bytes, bytes.size);
    else
        for (size_t i = 0; i < bytes.size; i++) ((uint8_t *)tensor->data)[i] = bytes.bytes[i] != 0;
    return TD_OK;
}

enum { SUFFIX_SIZE = 8 };

static bool has_suffix(td_string name, const char *suffix) {
    return name.size > SUFFIX_SIZE && memcmp(name.bytes + name.size - SUFFIX_SIZE, suffix, SUFFIX_SIZE) == 0;
}

td_string td_without_ragged_suffix(td_string name) {
    if (has_suffix(name, ".lengths") || has_suffix(name, ".offsets")) name.size -= SUFFIX_SIZE;
    return name;
}

static bool is_companion(const td_value *value) {
    return td_without_ragged_suffix(value->name).size != value->name.size;
}

static td_status join(td_job *job, td_values inputs, const td_index *index, td_value *companion) {
    td_string name = td_without_ragged_suffix(companion->name);
    int64_t owner = td_index_find(index, name);
    if (owner < 0 || is_companion(&inputs.items[owner]))
        return td_fail(job->err, TD_ERR_ARG, &companion->place, "there is %s, but no input %s for it to split",
                       td_quote(companion->name).text, td_quote(name).text);
    td_tensor splits;
    TD_TRY(td_value_settle(companion, TD_INTEGERS, &splits, job->arena, job->err));
    return (has_suffix(companion->name, ".lengths") ? td_split_by_lengths : td_split_by_offsets)(
        &inputs.items[owner].tensor, td_excerpt(name).text, &splits, &companion->place, job->arena, job->err);
}

td_status td_join_ragged_inputs(td_job *job) {
    td_values inputs = td_values_in(&job->inputs);
    size_t kept = 0;
    while (kept < inputs.count && !is_companion(&inputs.items[kept])) kept++;
    if (kept == inputs.count) return TD_OK;

    td_index index;
    TD_TRY(td_values_index(inputs, &index, job->arena, job->err));
    for (size_t i = kept; i < inputs.count; i++)
        if (is_companion(&inputs.items[i])) TD_TRY(join(job, inputs, &index, &inputs.items[i]));
    for (size_t i = kept; i < inputs.count; i++)
        if (!is_companion(&inputs.items[i])) inputs.items[kept++] = inputs.items[i];
    job->inputs.size = kept * sizeof(td_value);
    return TD_OK;
}

td_status td_split_ragged_outputs(td_job *job) {
    TD_NEW(td_value, flat, job->outputs.count * 2, job->arena, job->err);
    size_t count = 0;
    for (size_t i = 0; i < job->outputs.count; i++) {
        const td_value *output = &job->outputs.items[i];
        flat[count] = *output;
        flat[count++].tensor.ragged = false;
        if (!output->tensor.ragged) continue;
        TD_NEW(char, name, output->name.size + SUFFIX_SIZE + 1, job->arena, job->err);
        flat[count].name = td_span(name, stpcpy(mempcpy(name, output->name.bytes, output->name.size), ".lengths"));
        TD_TRY(td_lengths_of(&output->tensor, &flat[count++].tensor, job->arena, job->err));
    }
    job->outputs = (td_values){flat, count};
    return TD_OK;
}

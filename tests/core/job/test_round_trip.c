/* Decoding what a format encoded gives the same tensor, bit for bit. */
#include "core/io/flat.h"
#include "core/job/body.h"
#include "core/job/json_body.h"
#include "core/reply/result.h"
#include "tests/support/random.h"

#include "tests/support/testing.h"

typedef struct {
    td_body_reader *read;
    td_result_writer *write;
    td_layout layout;
    td_dtype_set dtypes;
} format_case;

static void fill_random(td_tensor *tensor, uint64_t *seed, bool keeps_nan_bits) {
    static const char *const words[] = {
        "", "a", "NaN", "\"\\/\b\n\x01\x7F", "],[", "é€😀", "longer than a vector of bytes"};
    size_t width = td_dtype_size(tensor->dtype);
    for (size_t i = 0; i < td_tensor_count(tensor); i++) {
        uint64_t bits = random_bits(seed) >> (random_below(seed, 2) ? 0 : random_below(seed, 64));
        if (tensor->dtype == TD_BOOL) bits &= 1;
        /* With one bit of the exponent clear, a float is finite. */
        if (!keeps_nan_bits && td_dtype_in(tensor->dtype, TD_ANY_FLOAT))
            bits &= ~(1ULL << (width == 2 ? 10 : width == 4 ? 23 : 52));
        if (tensor->dtype == TD_STRING)
            ((td_string *)tensor->data)[i] = td_str(words[bits % COUNT(words)]);
        else
            memcpy((char *)tensor->data + i * width, &bits, width);
    }
}

static td_tensor random_tensor(const format_case *c, uint64_t *seed, int64_t offsets[5]) {
    td_tensor tensor = {.rank = (int)random_below(seed, TD_MAX_RANK + 1)};
    do tensor.dtype = (td_dtype)random_below(seed, TD_DTYPE_COUNT);
    while (!td_dtype_in(tensor.dtype, c->dtypes));
    for (int axis = 0; axis < tensor.rank; axis++)
        tensor.shape[axis] = random_below(seed, 12) ? 1 + (int64_t)random_below(seed, tensor.rank > 3 ? 3 : 20) : 0;
    if (tensor.rank == 0 || c->read == td_read_npy_body || random_below(seed, 2)) return tensor;
    tensor.ragged = true;
    tensor.batch = (int64_t)random_below(seed, 5);
    tensor.offsets = offsets;
    for (int64_t i = 0; i < tensor.batch; i++) offsets[i + 1] = offsets[i] + (int64_t)random_below(seed, 3);
    tensor.shape[0] = offsets[tensor.batch];
    return tensor;
}

static td_string encode(const format_case *c, const td_tensor *tensor, td_arena *arena, td_error *err) {
    td_result result = {.outputs = {&(td_value){.name = td_str("x"), .tensor = *tensor}, 1}};
    td_output out = {.arena = arena, .err = err};
    assert_int_equal(c->write(&out, &result, c->layout), TD_OK);
    assert_int_equal(td_output_finish(&out), TD_OK);
    td_buffer whole = {0};
    const td_string *parts = (const td_string *)out.segments.bytes;
    for (size_t i = 0; i < out.segments.size / sizeof *parts; i++)
        assert_int_equal(td_buffer_append(&whole, parts[i].bytes, parts[i].size, arena, err), TD_OK);
    static const char inputs[] = "{ \"inputs\""; /* as long as {"outputs" */
    if (c->read == td_read_json_body && whole.bytes) memcpy(whole.bytes, inputs, sizeof inputs - 1);
    return td_buffer_text(&whole);
}

static void assert_same_tensor(const td_tensor *got, const td_tensor *sent) {
    assert_int_equal(got->dtype, sent->dtype);
    assert_int_equal(got->rank, sent->rank);
    assert_memory_equal(got->shape, sent->shape, (size_t)sent->rank * sizeof(int64_t));
    assert_int_equal(got->ragged, sent->ragged);
    assert_int_equal(got->batch, sent->batch);
    if (sent->ragged) assert_memory_equal(got->offsets, sent->offsets, (size_t)(sent->batch + 1) * sizeof(int64_t));
    if (sent->dtype != TD_STRING) assert_memory_equal(got->data, sent->data, td_tensor_bytes(sent));
    for (size_t i = 0; sent->dtype == TD_STRING && i < td_tensor_count(sent); i++)
        assert_true(td_string_equal(((td_string *)got->data)[i], ((td_string *)sent->data)[i]));
}

static void check_round_trip(void **state) {
    const format_case *c = *state;
    td_memory memory;
    td_memory_init(&memory, 64 << 20, 8 << 20);
    for (uint64_t round = 0, seed = 1; round < 2000; round++) {
        td_error err;
        td_arena arena = td_arena_make(&memory, SIZE_MAX);
        td_job job = td_job_start(NULL, &arena, &err);
        int64_t offsets[5] = {0};
        td_tensor sent = random_tensor(c, &seed, offsets);
        assert_int_equal(td_tensor_alloc(&sent, job.arena, &err), TD_OK);
        fill_random(&sent, &seed, c->read != td_read_json_body);
        td_string body = encode(c, &sent, &arena, &err);
        if (c->read(&job, body) != TD_OK || td_join_ragged_values(&job.inputs.values, &arena, &err) != TD_OK)
            fail_msg("%s: %s", td_shape_text(&sent).text, td_error_message(&err).text);
        assert_int_equal(td_values_in(&job.inputs.values).count, 1);
        assert_same_tensor(&td_values_in(&job.inputs.values).items->tensor, &sent);
        td_arena_release(&arena);
    }
    td_memory_trim(&memory);
}

#define FORMAT(title, ...) ROW(title, check_round_trip, format_case, __VA_ARGS__)

static const struct CMUnitTest cases[] = {
    FORMAT("nested JSON", td_read_json_body, td_write_json_result, TD_LAYOUT_NESTED, TD_ANY),
    FORMAT("flat JSON", td_read_json_body, td_write_json_result, TD_LAYOUT_FLAT, TD_ANY),
    FORMAT("safetensors", td_read_safetensors_body, td_write_safetensors_result, TD_LAYOUT_FLAT,
           TD_ANY & ~TD_ONLY(TD_STRING)),
    FORMAT(".npy", td_read_npy_body, td_write_npy_result, TD_LAYOUT_FLAT, TD_ANY & ~TD_ONLY(TD_BFLOAT16)),
};

int main(void) {
    return cmocka_run_group_tests(cases, NULL, NULL);
}

/* Valid requests in every format, then damaged, starved of memory, deferred, and given dirty memory. */
#include "tests/support/json_case.h"
#include "tests/support/random.h"

#include <stdlib.h>

/* The linker sends the library's calls to the arena here; see tests/CMakeLists.txt. */
static long calls, failing_call = -1;

static bool must_fail(td_error *err) {
    if (calls++ != failing_call) return false;
    td_error_set(err, TD_ERR_BUSY, NULL, "injected");
    return true;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)
#define WRAP(type, name, failure, parameters, ...)                                                                     \
    type __real_##name parameters;                                                                                     \
    type __wrap_##name parameters {                                                                                    \
        return must_fail(e) ? failure : __real_##name(__VA_ARGS__);                                                    \
    }
WRAP(void *, td_arena_alloc, NULL, (td_arena * a, size_t n, size_t size, td_error *e), a, n, size, e)
WRAP(void *, td_arena_zeroed, NULL, (td_arena * a, size_t n, size_t size, td_error *e), a, n, size, e)
WRAP(td_block *, td_arena_reserve, NULL, (td_arena * a, size_t size, td_error *e), a, size, e)
WRAP(td_status, td_arena_pay, TD_ERR_BUSY, (td_arena * a, td_block *b, size_t size, td_error *e), a, b, size, e)
WRAP(td_status, td_arena_charge_bytes, TD_ERR_BUSY, (td_arena * a, uint64_t size, td_error *e), a, size, e)
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,bugprone-macro-parentheses)

static test_reply send_valid(test_request request) {
    test_reply reply = send_request(test_service(), request);
    if (reply.status != 200) fail_msg("%s", reply.body);
    return reply;
}

static void assert_same_reply(test_reply reply, test_reply wanted) {
    assert_int_equal(reply.size, wanted.size);
    assert_memory_equal(reply.body, wanted.body, wanted.size);
    free(reply.body);
}

static void fail_each_allocation(test_request request) {
    calls = 0;
    free(send_valid(request).body);
    long total = calls;
    assert_true(total > 0);
    for (long i = 0; i < total; i++) {
        calls = 0;
        failing_call = i;
        test_reply reply = send_request(test_service(), request);
        failing_call = -1;
        assert_problem(reply, 503, "busy", "", "injected");
        free(reply.body);
    }
}

static void defer_at_each_stage(test_request request, test_reply wanted) {
    bool deferred = true;
    for (request.allowance = 1; deferred; request.allowance += 1 + request.allowance / 32) {
        test_reply reply = send_valid(request);
        deferred = reply.deferred;
        assert_true(deferred || request.allowance > 1);
        assert_same_reply(reply, wanted);
    }
}

static void dirty_the_cache(int byte) {
    td_arena arena = td_arena_make(&test_service()->memory, SIZE_MAX);
    td_error err;
    td_memory_trim(arena.memory);
    for (size_t size = 8 << 10; size < 512 << 10; size += size / 16)
        memset(td_arena_alloc(&arena, size, 1, &err), byte, size);
    td_arena_release(&arena);
}

static void assert_not_a_server_error(test_request request) {
    test_reply reply = send_request(test_service(), request);
    if (reply.status != 200 && reply.status / 100 != 4) fail_msg("%u %s", reply.status, reply.body);
    free(reply.body);
}

static void damage(test_request request) {
    static const char likely[] = "[]{},:\"'\\-.e0129 ()";
    td_string whole = request.body;
    if (!whole.size) return;
    for (request.body.size = 0; request.body.size < whole.size; request.body.size++) assert_not_a_server_error(request);
    char body[512];
    assert_true(whole.size <= sizeof body);
    request.body.bytes = body;
    uint64_t seed = 1;
    for (int round = 0; round < 3000; round++) {
        memcpy(body, whole.bytes, whole.size);
        for (size_t edits = 1 + random_below(&seed, 3); edits > 0; edits--)
            body[random_below(&seed, whole.size)] =
                (char)(round % 4 ? (uint64_t)likely[random_below(&seed, sizeof likely)] : random_bits(&seed));
        assert_not_a_server_error(request);
    }
}

static void check_faults(void **state) {
    test_request request = *(const test_request *)*state;
    td_memory_trim(&test_service()->memory);
    test_reply wanted = send_valid(request);
    dirty_the_cache(0xA5);
    assert_same_reply(send_valid(request), wanted);
    defer_at_each_stage(request, wanted);
    free(wanted.body);
    fail_each_allocation(request);
    damage(request);
}

#define REQUEST(title, path, text, ...)                                                                                \
    ROW(title, check_faults, test_request, .target = (path), .body = {text, sizeof(text) - 1}, __VA_ARGS__)
#define TYPE(type) .headers[TD_HEADER_CONTENT_TYPE] = (type)
#define ACCEPT(type) .headers[TD_HEADER_ACCEPT] = (type)
#define PART(name, content) "--b\r\nContent-Disposition: form-data; name=\"" name "\"\r\n\r\n" content "\r\n"
#define NPY_FILE "\x93NUMPY\1\0\x39\0{'descr': '>i2', 'fortran_order': True, 'shape': (2, 2)}\n\0\1\0\2\0\3\0\4"

static const struct CMUnitTest cases[] = {
    REQUEST("ragged strings", "/v1/run",
            "{\"id\":7,\"op\":\"LengthsPad\",\"args\":{\"target_length\":3},\"inputs\":{\"x\":[[\"a\\n\",\"é\"],[],["
            "\"\"]]}}"),
    REQUEST("typed tensors", "/v1/ops/Stack?axis=-1",
            "{\"inputs\":[{\"dtype\":\"float32\",\"shape\":[2,2],\"data\":[1.5,-2e3,NaN,4]},[[1,2],[3,null]]]}",
            ACCEPT("application/x-npy")),
    REQUEST("integers past int64", "/v1/ops/Stack", "{\"inputs\":[[[[1],[2]]],[[[18446744073709551615],[0]]]]}"),
    REQUEST("ragged shapes", "/v1/ops/SequenceExpandAs",
            "{\"inputs\":[[[1],[2]],{\"shape\":[2,-1,1],\"data\":[[[1],[2]],[[3]]]}]}",
            ACCEPT("application/x-safetensors")),
    REQUEST("a reply in many pieces", "/v1/ops/SequenceExpandAs?lengths=1500,9", "{\"inputs\":[[\"abc\\t\",\"d\"]]}"),
    REQUEST("safetensors", "/v1/run?target_length=3",
            "\xA3\0\0\0\0\0\0\0{\"__metadata__\":{\"op\":\"LengthsPad\",\"id\":\"a\"},"
            "\"x.lengths\":{\"dtype\":\"U8\",\"shape\":[1],\"data_offsets\":[0,1]},"
            "\"x\":{\"dtype\":\"I16\",\"shape\":[2],\"data_offsets\":[1,5]}}     \2abcd",
            TYPE("application/x-safetensors")),
    REQUEST(".npy", "/v1/ops/Transpose", NPY_FILE),
    REQUEST(
        ".npy strings", "/v1/ops/Stack",
        "\x93NUMPY\1\0\x38\0{'descr': '<U2', 'fortran_order': False, 'shape': (2,)}\na\0\0\0\xE9\0\0\0z\0\0\0\0\0\0\0"),
    REQUEST("multipart", "/v1/run",
            PART("op", "LengthsPad") PART("args", "{\"target_length\":2}") PART("x", NPY_FILE)
                PART("lengths", "[1,1]") "--b--\r\n",
            TYPE("multipart/form-data; boundary=b")),
    REQUEST("deflate", "/v1/ops/Stack", "\x78\x01\x01\x0E\0\xF1\xFF{\"inputs\":[1]}\x26\x8E\x05\x03",
            .headers[TD_HEADER_CONTENT_ENCODING] = "deflate"),
    REQUEST("an inline pipeline", "/v1/run",
            "{\"inputs\":{\"x\":[\"a b\",\"\"],\"v\":[\"b\"]},\"outputs\":[\"p\",\"i\"],\"steps\":["
            "{\"op\":\"Tokenize\",\"inputs\":[\"x\"],\"outputs\":[\"t\"]},"
            "{\"op\":\"Lookup\",\"inputs\":[\"t\",\"v\"],\"outputs\":[\"i\"]},"
            "{\"op\":\"SequencePad\",\"inputs\":[\"i\"],\"args\":{\"max_length\":2000},\"outputs\":[\"p\"]}]}"),
    REQUEST("records", "/v1/pipelines/din",
            "{\"records\":[{\"history\":\"3 17\",\"candidates\":[5,21]},{\"candidates\":[]}],"
            "\"inputs\":{\"tags\":[\"music|x\",null]}}"),
    REQUEST("a list of records", "/v1/pipelines/profile",
            "[{\"age\":\"25.5\",\"genres\":[\"a\\n\",7]},{\"age\":null,\"genres\":NaN},{\"age\":1,\"genres\":[]},{}]"),
    REQUEST("one event", "/v1/pipelines/profile", "{\"genres\":[\"a\",\"b\"],\"age\":25}"),
    REQUEST("JSON Lines", "/v1/pipelines/profile", "{\"age\":1}\n\n{\"genres\":[\"a\"],\"age\":2}\r\n{\"age\":3}",
            TYPE("application/x-ndjson")),
    REQUEST("a split frame", "/v1/pipelines/profile",
            "{\"dataframe_split\":{\"data\":[[1,[\"a\"]],[null,null]],\"index\":[0,1],"
            "\"columns\":[\"age\",\"genres\"]}}"),
    REQUEST("tensors of other dtypes", "/v1/pipelines/profile",
            "{\"inputs\":{\"age\":{\"dtype\":\"int8\",\"data\":[[1],[null]]},"
            "\"genres\":{\"dtype\":\"int64\",\"data\":[[1,2],[3]]}}}"),
    REQUEST("the inference protocol", "/v2/models/LengthsPad/infer",
            "{\"parameters\":{\"target_length\":\"2\",\"binary_data_output\":true},\"outputs\":[{\"name\":\"output\"}],"
            "\"inputs\":[{\"name\":\"x\",\"datatype\":\"BYTES\",\"shape\":[1],\"data\":[\"a\"]},"
            "{\"name\":\"x.lengths\",\"datatype\":\"BARE\",\"data\":[1,0]}]}"),
};

int main(void) {
    if (td_service_swap_pipelines(test_service(), "config/pipelines", &(td_error){0}) != TD_OK) return EXIT_FAILURE;
    int failures = cmocka_run_group_tests(cases, NULL, NULL);
    td_service_release(test_service());
    return failures;
}

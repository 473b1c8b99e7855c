/* Tokenize reads blocks of text, so each size of line is tried beside unreadable pages, against a plain loop. */
#include "core/op/op.h"
#include "tests/core/kernels/harness.h"
#include "tests/core/tensor/arena_fixture.h"
#include "tests/support/fenced.h"

#include <ctype.h>

extern const td_op td_op_tokenize;

static td_tensor tokenize(td_string *lines, size_t count, td_string delimiter) {
    td_tensor x = {TD_STRING, 1, {(int64_t)count}, .data = lines}, out = {TD_STRING};
    td_arg arg = {.given = true, .tensor = {TD_STRING, .data = &delimiter}};
    td_call call = {.op = &td_op_tokenize,
                    .in = (const td_tensor *[]){&x},
                    .input_count = 1,
                    .args = &arg,
                    .out = &out,
                    .output_count = 1,
                    .arena = &arena,
                    .err = &err};
    assert_int_equal(td_op_tokenize.run(&call), TD_OK);
    return out;
}

static void check_row(const td_tensor *out, size_t row, td_string line, td_string delimiter) {
    const td_string *pieces = out->data;
    int64_t next = out->offsets[row];
    for (size_t i = 0, start = 0; i <= line.size; i++) {
        if (i < line.size && (delimiter.size ? line.bytes[i] != *delimiter.bytes : !isspace((uint8_t)line.bytes[i])))
            continue;
        if (delimiter.size || i > start) {
            assert_true(next < out->offsets[row + 1]);
            assert_ptr_equal(pieces[next].bytes, line.bytes + start);
            assert_int_equal(pieces[next++].size, i - start);
        }
        start = i + 1;
    }
    assert_int_equal(next, out->offsets[row + 1]);
}

static void check_random_line(size_t size, td_string delimiter) {
    static char text[FENCED_BYTES / 2];
    size_t odds = (size_t)1 << random_between(0, 7);
    for (size_t i = 0; i < size; i++) {
        const char *separator = delimiter.size ? delimiter.bytes : &" \t\n\v\f\r"[random_between(0, 5)];
        text[i] = (char)(random_between(1, odds) == 1 ? *separator : (char)random_bits());
    }
    td_string lines[] = {after_fence((td_string){text, size}), before_fence((td_string){text, size})};
    td_tensor out = tokenize(lines, COUNT_OF(lines), delimiter);
    for (size_t row = 0; row < COUNT_OF(lines); row++) check_row(&out, row, lines[row], delimiter);
    td_arena_release(&arena);
    arena = td_arena_make(&memory, LIMIT);
}

static const td_string delimiters[] = {{"", 0}, {"\t", 1}, {"\0", 1}, {"\xFF", 1}};

static void lines_of_every_size_match(void **state) {
    (void)state;
    for (size_t d = 0; d < COUNT_OF(delimiters); d++)
        for (size_t size = 0; size <= 330; size++)
            for (int round = 0; round < 8; round++) check_random_line(size, delimiters[d]);
}

static void a_line_is_the_same_across_polls(void **state) {
    (void)state;
    for (size_t d = 0; d < COUNT_OF(delimiters); d++) check_random_line(300000, delimiters[d]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(lines_of_every_size_match),
        ARENA_TEST(a_line_is_the_same_across_polls),
    };
    return run_on_every_isa(tests, COUNT_OF(tests));
}

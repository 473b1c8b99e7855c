/* Seeded random data, guarded buffers, and a run of the tests on each instruction set. */
#pragma once

#include "core/kernels/isa.h"
#include "core/kernels/kernels.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum { GUARD_BYTES = 128, GUARD_VALUE = 0xA5 };

static const size_t widths[] = {1, 2, 4, 8, 16};
static uint64_t random_state;

static inline uint64_t random_bits(void) {
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return random_state >> 32;
}

static inline size_t random_between(size_t low, size_t high) {
    return low + (size_t)(random_bits() % (high - low + 1));
}

static inline size_t random_width(void) {
    return widths[random_between(0, COUNT_OF(widths) - 1)];
}

typedef struct {
    uint8_t *allocation, *data;
    size_t size;
} buffer;

/* `data` is `lead` bytes past a cache line. */
static inline buffer buffer_new(size_t lead, size_t size, size_t trail) {
    void *allocation = NULL;
    if (posix_memalign(&allocation, 64, lead + size + trail) != 0) abort();
    memset(allocation, GUARD_VALUE, lead + size + trail);
    return (buffer){allocation, (uint8_t *)allocation + lead, size};
}

/* As poorly aligned as the kernels allow. */
static inline size_t random_misalignment(size_t width) {
    size_t unit = width < 8 ? width : 8;
    return random_between(0, 63) / unit * unit;
}

/* Ends where its allocation does, so that AddressSanitizer sees any read beyond. */
static inline buffer random_input(size_t size, size_t width) {
    buffer input = buffer_new(random_misalignment(width), size, 0);
    for (size_t i = 0; i < size; i++) input.data[i] = (uint8_t)random_bits();
    return input;
}

static inline buffer guarded_output(size_t size, size_t misalignment) {
    return buffer_new(GUARD_BYTES + misalignment, size, GUARD_BYTES);
}

static inline void check_guards_and_free(buffer output) {
    uint8_t intact[GUARD_BYTES];
    memset(intact, GUARD_VALUE, sizeof intact);
    assert_memory_equal(output.data - GUARD_BYTES, intact, GUARD_BYTES);
    assert_memory_equal(output.data + output.size, intact, GUARD_BYTES);
    free(output.allocation);
}

static inline int run_on_every_isa(const struct CMUnitTest *tests, size_t count) {
    static const char *const isas[] = {"scalar", "avx2", "avx512"};
    int failures = 0;
    for (size_t i = 0; i < COUNT_OF(isas); i++) {
        if (!td_isa_select(isas[i])) continue;
        print_message("Instruction set: %s\n", isas[i]);
        random_state = 1;
        failures += _cmocka_run_group_tests(isas[i], tests, count, NULL, NULL);
    }
    return failures;
}

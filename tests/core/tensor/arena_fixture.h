/* Gives each test an arena of its own, and checks that all its memory comes back. */
#pragma once

#include "core/memory/arena.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

enum { LIMIT = 16 << 20 };

static td_memory memory;
static td_arena arena;
static td_error err;

static int open_arena(void **state) {
    (void)state;
    td_memory_init(&memory, (size_t)4 * LIMIT, 0);
    arena = td_arena_make(&memory, LIMIT);
    return 0;
}

static int close_arena(void **state) {
    (void)state;
    td_arena_release(&arena);
    td_memory_trim(&memory);
    return memory.in_use == 0 ? 0 : -1;
}

#define ARENA_TEST(test) cmocka_unit_test_setup_teardown(test, open_arena, close_arena)

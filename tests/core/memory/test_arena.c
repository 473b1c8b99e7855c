#include "core/memory/buffer.h"
#include "tests/support/random.h"
#include "tests/support/testing.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KIB = 1 << 10, MIB = 1 << 20, CACHE = MIB, LIMIT = 4 * MIB, TOTAL = 6 * MIB, THREE_MIB = 3 * MIB };

static td_memory memory;
static td_arena arena;
static td_error err;

static int start(void **state) {
    (void)state;
    td_memory_init(&memory, TOTAL, CACHE);
    memory.names.request_memory = "--max-request-memory";
    arena = td_arena_make(&memory, LIMIT);
    return 0;
}

static int check_all_returned(void **state) {
    (void)state;
    td_arena_release(&arena);
    assert_int_equal(arena.used, 0);
    assert_int_equal(memory.in_use, 0);
    assert_true(memory.spare <= CACHE);
    td_memory_trim(&memory);
    assert_int_equal(memory.spare, 0);
    return 0;
}

static void refuses_what_is_past_the_limit(void **state) {
    (void)state;
    static const size_t sizes[][2] = {{LIMIT, 1}, {SIZE_MAX, 1}, {SIZE_MAX / 2 + 1, 2}, {1ULL << 32, 1ULL << 32}};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        assert_null(td_arena_alloc(&arena, sizes[i][0], sizes[i][1], &err));
        assert_int_equal(err.code, TD_ERR_TOO_LARGE);
        assert_non_null(strstr(td_error_message(&err).text, "--max-request-memory"));
    }
}

static void is_busy_while_another_request_holds_the_memory(void **state) {
    (void)state;
    td_arena other = td_arena_make(&memory, LIMIT);
    assert_non_null(td_arena_alloc(&other, THREE_MIB, 1, &err));
    assert_null(td_arena_alloc(&arena, THREE_MIB, 1, &err));
    assert_int_equal(err.code, TD_ERR_BUSY);
    td_arena_release(&other);
    assert_non_null(td_arena_alloc(&arena, THREE_MIB, 1, &err));
}

static void rewind_keeps_only_what_came_before(void **state) {
    (void)state;
    char *kept = memcpy(td_arena_alloc(&arena, 5, 1, &err), "kept", 5);
    td_arena mark = arena;
    for (size_t size = 1; size < MIB; size *= 2) memset(td_arena_alloc(&arena, size, 1, &err), 1, size);
    td_arena_rewind(&arena, &mark);
    assert_int_equal(arena.used, mark.used);
    assert_int_equal(memory.in_use, mark.used);
    assert_string_equal(kept, "kept");
}

static void count_destruction(void *count) {
    ++*(int *)count;
}

static void resources_are_destroyed_once(void **state) {
    (void)state;
    int early = 0, late = 0, refused = 0;
    assert_int_equal(td_arena_adopt(&arena, &early, count_destruction, KIB, &err), TD_OK);
    td_arena mark = arena;
    assert_int_equal(td_arena_adopt(&arena, &late, count_destruction, THREE_MIB, &err), TD_OK);
    assert_int_equal(td_arena_adopt(&arena, &refused, count_destruction, THREE_MIB, &err), TD_ERR_TOO_LARGE);
    assert_true(early == 0 && late == 0 && refused == 1);
    td_arena_rewind(&arena, &mark);
    assert_true(early == 0 && late == 1 && arena.used == mark.used);
    td_arena_release(&arena);
    assert_true(early == 1 && late == 1 && refused == 1);
}

static void reading_is_bounded_by_the_memory_limit(void **state) {
    (void)state;
    assert_int_equal(td_arena_charge_bytes(&arena, LIMIT, &err), TD_OK);
    assert_int_equal(td_arena_charge_bytes(&arena, LIMIT + 1, &err), TD_ERR_TOO_LARGE);
}

static void *lock_the_cache_until(void *stop) {
    while (!atomic_load((atomic_bool *)stop)) td_memory_trim(&memory);
    return NULL;
}

static void the_child_of_a_fork_can_allocate(void **state) {
    (void)state;
    atomic_bool stop = false;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, lock_the_cache_until, &stop), 0);
    int status = 0;
    for (int i = 0; i < 20 && status == 0; i++) {
        pid_t child = fork();
        if (child == 0) {
            alarm(30); /* ends a child that waits for the lock */
            _exit(td_arena_alloc(&arena, MIB, 1, &err) ? 0 : 1);
        }
        if (child < 0 || waitpid(child, &status, 0) != child) status = -1;
    }
    stop = true;
    pthread_join(thread, NULL);
    assert_int_equal(status, 0);
}

static void random_use_keeps_contents_and_the_cache_bound(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 200; round++) {
        td_buffer buffer = {.expected = round % 2 ? random_below(&seed, MIB) : 0};
        size_t ends[9] = {0};
        for (int i = 0; i < 8; i++) {
            size_t size = random_below(&seed, (size_t)1 << random_below(&seed, 18));
            char *zeroed = td_arena_zeroed(&arena, size, 1, &err);
            assert_non_null(zeroed);
            assert_int_equal((uintptr_t)zeroed % 16, 0);
            assert_null(memchr(zeroed, 1, size));
            assert_int_equal(td_buffer_append(&buffer, memset(zeroed, i + 1, size), size, &arena, &err), TD_OK);
            ends[i + 1] = ends[i] + size;
            assert_true(memory.spare <= CACHE);
        }
        for (int i = 0; i < 8; i++)
            for (size_t at = ends[i]; at < ends[i + 1]; at += 97) assert_int_equal(buffer.bytes[at], i + 1);
        td_arena_release(&arena);
        assert_int_equal(memory.in_use, 0);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, check_all_returned)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(refuses_what_is_past_the_limit),
        TEST(is_busy_while_another_request_holds_the_memory),
        TEST(rewind_keeps_only_what_came_before),
        TEST(resources_are_destroyed_once),
        TEST(reading_is_bounded_by_the_memory_limit),
        TEST(the_child_of_a_fork_can_allocate),
        TEST(random_use_keeps_contents_and_the_cache_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

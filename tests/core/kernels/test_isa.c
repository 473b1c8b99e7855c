#include "core/kernels/isa.h"
#include "tests/core/kernels/harness.h"

static bool cpu_has_avx2(void) {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx2");
#else
    return false;
#endif
}

static bool cpu_has_avx512(void) {
#ifdef __x86_64__
    return __builtin_cpu_supports("avx512vbmi2"); /* the last of the parts to have come out */
#else
    return false;
#endif
}

static void starts_portable(void **state) {
    (void)state;
    assert_string_equal(td_isa_name(td_isa_selected()), "scalar");
}

static void follows_the_cpu(void **state) {
    (void)state;
    assert_int_equal(td_isa_select("avx2"), cpu_has_avx2());
    assert_int_equal(td_isa_select("avx512"), cpu_has_avx512());
    assert_true(td_isa_select("scalar"));
    assert_string_equal(td_isa_name(td_isa_selected()), "scalar");
    assert_true(td_isa_select("auto"));
    assert_string_equal(td_isa_name(td_isa_selected()), cpu_has_avx512() ? "avx512"
                                                        : cpu_has_avx2() ? "avx2"
                                                                         : "scalar");
}

static void an_unknown_name_changes_nothing(void **state) {
    (void)state;
    const char *before = td_isa_name(td_isa_selected());
    assert_false(td_isa_select("mmx"));
    assert_false(td_isa_select(""));
    assert_string_equal(td_isa_name(td_isa_selected()), before);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(starts_portable),
        cmocka_unit_test(follows_the_cpu),
        cmocka_unit_test(an_unknown_name_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* A file that asks for AVX-512 variants gets them, of its own functions and of element-wise loops. */
#define TD_WITH_AVX512

#include "core/kernels/map.h"
#include "tests/core/kernels/harness.h"

#define DEFINE_WIDTH(function, isa, unused)                                                                            \
    TD_TARGET(isa) static size_t function(void) {                                                                      \
        return TD_VECTOR_BYTES(isa);                                                                                   \
    }
TD_FOR_EACH_ISA(DEFINE_WIDTH, width, )

TD_DEFINE_LOOPS(scaled, BINARY, FLOATS, TD_GIVES(a * 3 + b))
static td_loop_table scaled = TD_LOOP_TABLE(scaled, FLOATS);

static void the_selected_variant_is_called(void **state) {
    (void)state;
    static size_t (*const variants[TD_ISA_COUNT])(void) = TD_BY_ISA(width);
    static const size_t expected[TD_ISA_COUNT] = {16, 32, 64};
    assert_int_equal(variants[td_isa_selected()](), expected[td_isa_selected()]);
#ifdef __x86_64__
    assert_ptr_equal(variants[TD_ISA_AVX512], width_avx512);
    assert_ptr_equal(scaled[TD_FLOAT32][TD_ISA_AVX512], scaled_float32_avx512);
#endif
}

/* 3 * (1 + 2^-23) rounds to 3 + 2^-21. A fused multiply-add would keep 3 * 2^-23. */
static void no_variant_fuses(void **state) {
    (void)state;
    enum { COUNT = 100 };
    float a[COUNT], b[COUNT], out[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        a[i] = 1 + 0x1p-23F;
        b[i] = -3;
    }
    assert_int_equal(td_loop_for(scaled, TD_FLOAT32)(out, a, b, a, COUNT, false), COUNT);
    for (size_t i = 0; i < COUNT; i++) assert_true(out[i] == 0x1p-21F);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_selected_variant_is_called),
                                       cmocka_unit_test(no_variant_fuses)};
    return run_on_every_isa(tests, COUNT_OF(tests));
}

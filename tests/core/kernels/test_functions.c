/* Every processor gives the same bits. That they are the right ones is for tests/core/ops/math to show. */
#include "core/base/double_bits.h"
#include "core/kernels/math/functions.h"
#include "tests/core/kernels/harness.h"

#include <float.h>
#include <inttypes.h>

enum { COUNT = 20000 };

typedef struct {
    const char *name;
    size_t offset;   /* in td_functions */
    uint64_t digest; /* of the results in every dtype, as recorded on x86-64 */
} function;

#define NAMED(name) #name, offsetof(td_functions, name)

static const function functions[] = {
    {NAMED(exp), 0xff2bbb5d87827503},     {NAMED(expm1), 0x64d25d643f6b9f97}, {NAMED(tanh), 0x90597cabf3f505d5},
    {NAMED(sigmoid), 0x0aac095ee44d3008}, {NAMED(log), 0xb706501f3f74fa92},   {NAMED(log1p), 0x75d9841d97e03c38},
    {NAMED(log2), 0x6ec281a0adc63668},    {NAMED(log10), 0x0029bca445beddc9}, {NAMED(sin), 0x879d7a49b1f3b6cf},
    {NAMED(cos), 0x7a7bcb3c3f337c89},     {NAMED(tan), 0xc69785515a8afdb8},   {NAMED(asin), 0x0f8c8cce121eb92f},
    {NAMED(acos), 0xc8bb8a2b5d17e87b},    {NAMED(atan), 0xcb3c8951250e1714},  {NAMED(atan2), 0x328b9f642beb2a3b},
    {NAMED(pow), 0xb76028b0fff1ef05},     {NAMED(erf), 0xfcc7aa21e82df471},   {NAMED(ndtri), 0xc44b2af1dbae1baa},
};

static const double edges[] = {0,       1,      2,    3,        0.5, 709.9, 745, DBL_MIN, DBL_TRUE_MIN,
                               DBL_MAX, 0x1p20, M_PI, INFINITY, NAN};

/* Takes no function of libm, which would differ by processor. */
static double random_operand(void) {
    uint64_t bits = random_bits() << 32;
    bits |= random_bits();
    double fraction = (double)(bits >> 11) * 0x1p-53, sign = random_between(0, 3) == 0 ? -1 : 1;
    switch (random_between(0, 5)) {
    case 0: return td_double_from_bits(bits % td_double_bits(INFINITY)) * sign;
    case 1: return copysign(edges[random_between(0, COUNT_OF(edges) - 1)], sign);
    case 2: return 1 + sign * fraction / (double)(UINT64_C(1) << random_between(0, 52));
    case 3: return sign * fraction * 800;
    case 4: return sign * fraction * 10;
    default: return sign * fraction;
    }
}

static size_t width_of(td_dtype dtype) {
    if (dtype == TD_FLOAT16) return sizeof(uint16_t);
    return dtype == TD_FLOAT32 ? sizeof(float) : sizeof(double);
}

static buffer random_operands(td_dtype dtype, size_t count) {
    buffer operands = random_input(count * width_of(dtype), width_of(dtype));
    for (size_t i = 0; i < count; i++) {
        double value = random_operand();
        if (dtype == TD_FLOAT16) ((uint16_t *)operands.data)[i] = td_half_from_double(value);
        if (dtype == TD_FLOAT32) ((float *)operands.data)[i] = (float)value;
        if (dtype == TD_FLOAT64) ((double *)operands.data)[i] = value;
    }
    return operands;
}

/* Gives the digest of the results, having checked that each is what its operands give alone. */
static uint64_t run(const function *tested, td_dtype dtype, size_t count, bool scalars, uint64_t digest) {
    td_loop *loop = ((td_loop *const *)((const char *)td_selected_functions() + tested->offset))[dtype];
    td_dtype second_dtype = tested->offset == offsetof(td_functions, pow) ? TD_FLOAT64 : dtype;
    size_t width = width_of(dtype), step = scalars ? 0 : width_of(second_dtype);
    buffer first = random_operands(dtype, count);
    buffer second = random_operands(second_dtype, scalars ? 1 : count);
    buffer out = guarded_output(count * width, random_misalignment(width));
    assert_int_equal(loop(out.data, first.data, second.data, second.data, count, scalars), count);

    for (size_t i = 0; i < count; i++) {
        uint64_t alone = 0;
        loop(&alone, first.data + i * width, second.data + i * step, second.data, 1, false);
        assert_memory_equal(&alone, out.data + i * width, width);
        digest = (digest ^ alone) * 0x9E3779B97F4A7C15U;
        digest ^= digest >> 32;
    }
    free(first.allocation);
    free(second.allocation);
    check_guards_and_free(out);
    return digest;
}

static void gives_the_recorded_bits(void **state) {
    (void)state;
    static const td_dtype dtypes[] = {TD_FLOAT16, TD_FLOAT32, TD_FLOAT64};
    size_t changed = 0;
    for (size_t f = 0; f < COUNT_OF(functions); f++) {
        uint64_t digest = 0;
        random_state = 1;
        for (size_t d = 0; d < COUNT_OF(dtypes); d++) {
            digest = run(&functions[f], dtypes[d], COUNT, false, digest);
            for (size_t count = 1; count <= 34; count++)
                digest = run(&functions[f], dtypes[d], count, count > 17, digest);
        }
        if (digest == functions[f].digest) continue;
        print_message("%s gives 0x%016" PRIx64 "\n", functions[f].name, digest);
        changed++;
    }
    assert_int_equal(changed, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(gives_the_recorded_bits)};
    return run_on_every_isa(tests, COUNT_OF(tests));
}

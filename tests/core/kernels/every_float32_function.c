/* For scripts/every-float32-function. With no argument it lists the functions; with NAME and STRIDE it checks one. */
#include "core/kernels/math/functions.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 4096 };
static const double MOST_ULPS = 0.501;

static double sigmoid(double x) {
    return 1 / (1 + exp(-x));
}

/* By Newton's method: near a half on erf, which keeps the digits of a small result, and else on the log of a tail. */
static double ndtri(double p) {
    enum { STEPS = 8 };
    double share = fmin(p, 1 - p);
    if (!(share > 0)) return share == 0 ? copysign(INFINITY, p - 0.5) : NAN;
    double size = share > 0.25 ? 0 : sqrt(-2 * log(2 * share));
    for (int i = 0; i < STEPS; i++) {
        double density = exp(-size * size / 2) / sqrt(2 * M_PI), tail = erfc(size * M_SQRT1_2) / 2;
        size += (share > 0.25 ? 0.5 - share - erf(size * M_SQRT1_2) / 2 : tail * log(tail / share)) / density;
    }
    return copysign(size, p - 0.5);
}

typedef struct {
    const char *name;
    size_t offset; /* in td_functions */
    double (*reference)(double);
} function;

#define FUNCTION(name) {#name, offsetof(td_functions, name), name},
static const function functions[] = {TD_FOR_UNARY_FUNCTIONS(FUNCTION){0}};

/* False if this processor lacks the instruction set. */
static bool run(const function *tested, const char *isa, float *out, const float *in, size_t count) {
    if (!td_isa_select(isa)) return false;
    td_loop *const *loops = (td_loop *const *)((const char *)td_selected_functions() + tested->offset);
    loops[TD_FLOAT32](out, in, in, in, count, false);
    return true;
}

static bool agrees(const function *tested, const char *isa, const float *expected, const float *in, size_t count) {
    float got[BLOCK];
    return !run(tested, isa, got, in, count) || memcmp(got, expected, count * sizeof *got) == 0;
}

/* For a result that is not the nearest float. */
static double ulps_off(float got, double truth) {
    float nearest = fabsf((float)truth);
    if (!isfinite(got) || !isfinite(nearest) || !signbit(got) != !signbit(truth)) return INFINITY;
    return fabs(got - truth) / fmax(ldexp(FLT_EPSILON, ilogbf(fmaxf(nearest, FLT_MIN))), FLT_TRUE_MIN);
}

static bool check(const function *tested, uint64_t stride) {
    uint64_t total = 0, misrounded = 0;
    double worst = 0.5;
    for (uint64_t bits = 0; bits <= UINT32_MAX;) {
        float in[BLOCK], got[BLOCK];
        size_t count = 0;
        for (; count < BLOCK && bits <= UINT32_MAX; bits += stride) in[count++] = td_float_from_bits((uint32_t)bits);
        if (!run(tested, "scalar", got, in, count)) return false;
        if (!agrees(tested, "avx2", got, in, count) || !agrees(tested, "avx512", got, in, count)) {
            printf("%s: the instruction sets differ, from %a on\n", tested->name, in[0]);
            return false;
        }
        for (size_t i = 0; i < count; i++) {
            double truth = tested->reference(in[i]);
            if (isnan(truth) ? isnan(got[i]) : td_float_bits(got[i]) == td_float_bits((float)truth)) continue;
            misrounded++;
            worst = fmax(worst, ulps_off(got[i], truth));
            if (worst <= MOST_ULPS) continue;
            printf("%s(%a) gives %a for %a\n", tested->name, in[i], got[i], truth);
            return false;
        }
        total += count;
    }
    printf("%s: %" PRIu64 " of %" PRIu64 " are not the nearest float; the worst is %.5f ulp off\n", tested->name,
           misrounded, total, worst);
    return true;
}

int main(int argc, char **argv) {
    uint64_t stride = argc == 3 ? strtoull(argv[2], NULL, 10) : 0;
    for (const function *each = functions; each->name; each++) {
        if (argc == 1)
            puts(each->name);
        else if (stride > 0 && strcmp(each->name, argv[1]) == 0)
            return !check(each, stride);
    }
    return argc != 1;
}

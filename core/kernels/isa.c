#include "core/kernels/isa.h"

#include "core/kernels/dispatch.h"

#include <string.h>

static const td_isa *selected = &td_isa_portable;

static const td_isa *best_supported(void) {
#ifdef TD_HAVE_AVX2
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
        __builtin_cpu_supports("fma") && __builtin_cpu_supports("popcnt"))
        return &td_isa_avx2;
#endif
    return &td_isa_portable;
}

bool td_kernels_select(const char *isa) {
    const td_isa *best = best_supported();
    if (strcmp(isa, "auto") == 0 || strcmp(isa, best->name) == 0)
        selected = best;
    else if (strcmp(isa, td_isa_portable.name) == 0)
        selected = &td_isa_portable;
    else
        return false;
    return true;
}

const char *td_kernels_isa(void) {
    return selected->name;
}

td_isa_level td_kernels_level(void) {
    return selected == &td_isa_portable ? TD_ISA_PORTABLE : TD_ISA_AVX2;
}

const td_isa *td_isa_selected(void) {
    return selected;
}

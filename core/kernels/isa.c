#include "core/kernels/isa.h"

#include <string.h>

static const char *const names[TD_ISA_COUNT] = {"scalar", "avx2", "avx512"};
static td_isa selected = TD_ISA_PORTABLE;

static td_isa best_supported(void) {
#ifdef __x86_64__
#define HAS __builtin_cpu_supports
    if (!HAS("avx2") || !HAS("bmi") || !HAS("bmi2") || !HAS("popcnt")) return TD_ISA_PORTABLE;
    bool has_avx512 = HAS("avx512f") && HAS("avx512bw") && HAS("avx512cd") && HAS("avx512dq") && HAS("avx512vl") &&
                      HAS("avx512vbmi") && HAS("avx512vbmi2");
    return has_avx512 ? TD_ISA_AVX512 : TD_ISA_AVX2;
#else
    return TD_ISA_PORTABLE;
#endif
}

bool td_isa_select(const char *name) {
    td_isa best = best_supported();
    if (strcmp(name, "auto") == 0) name = names[best];
    for (td_isa isa = TD_ISA_PORTABLE; isa <= best; isa++) {
        if (strcmp(name, names[isa]) != 0) continue;
        selected = isa;
        return true;
    }
    return false;
}

td_isa td_isa_selected(void) {
    return selected;
}

const char *td_isa_name(td_isa isa) {
    return names[isa];
}

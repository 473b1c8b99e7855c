#include "core/kernels/isa.h"
#include "core/kernels/loop_table.h"

#include <string.h>

static const char *const names[TD_ISA_COUNT] = {"scalar", "avx2", "avx512"};
static td_isa_level selected = TD_ISA_PORTABLE;

static td_isa_level best_supported(void) {
#ifdef TD_HAVE_AVX2
#define HAS __builtin_cpu_supports
    if (!HAS("avx2") || !HAS("bmi") || !HAS("bmi2") || !HAS("fma") || !HAS("popcnt")) return TD_ISA_PORTABLE;
    bool has_avx512 = HAS("avx512f") && HAS("avx512bw") && HAS("avx512cd") && HAS("avx512dq") && HAS("avx512vl") &&
                      HAS("avx512vbmi") && HAS("avx512vbmi2");
    return has_avx512 ? TD_ISA_AVX512 : TD_ISA_AVX2;
#else
    return TD_ISA_PORTABLE;
#endif
}

bool td_kernels_select(const char *isa) {
    td_isa_level best = best_supported();
    if (strcmp(isa, "auto") == 0) isa = names[best];
    for (td_isa_level level = TD_ISA_PORTABLE; level <= best; level++) {
        if (strcmp(isa, names[level]) != 0) continue;
        selected = level;
        return true;
    }
    return false;
}

const char *td_kernels_isa(void) {
    return names[selected];
}

td_isa_level td_kernels_level(void) {
    return selected;
}

const td_isa *td_isa_selected(void) {
#ifdef TD_HAVE_AVX2
    if (selected >= TD_ISA_AVX2) return &td_isa_avx2;
#endif
    return &td_isa_portable;
}

#include "core/numbers/shortest.h"

#include <math.h>

uint64_t td_scaled_steps[TD_FINEST_STEP + 1];
uint8_t td_step_decimals[TD_FINEST_STEP + 1];
double td_float32_scales[256];
uint8_t td_float32_decimals[256];

/* Each step is half of the one before, and takes another power of ten whenever that leaves it below 1. */
static void scale_steps(void) {
    uint64_t step = 1ULL << 63;
    uint8_t decimals = 1;
    for (int i = 1; i <= TD_FINEST_STEP; i++) {
        td_scaled_steps[i] = step;
        td_step_decimals[i] = decimals;
        step /= 2;
        if (step > UINT64_MAX / 10) continue;
        step *= 10;
        decimals++;
    }
}

static void scale_float32(void) {
    enum { FIELD_OF_UNIT_STEP = 127 + 23, MOST_EXACT_DECIMALS = 13 };
    for (int field = 0; field < 256; field++) {
        int fineness = FIELD_OF_UNIT_STEP - field;
        bool is_exact =
            fineness >= 1 && fineness <= TD_FINEST_STEP && td_step_decimals[fineness] <= MOST_EXACT_DECIMALS;
        td_float32_scales[field] = is_exact ? ldexp((double)td_scaled_steps[fineness], fineness - 64) : 0x1p200;
        td_float32_decimals[field] = is_exact ? td_step_decimals[fineness] : 1;
    }
}

__attribute__((constructor)) static void fill_tables(void) {
    scale_steps();
    scale_float32();
}

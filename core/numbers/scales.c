#include "core/numbers/scales.h"

td_scales td_digit_scales;

__attribute__((constructor)) static void list_scales(void) {
    uint64_t divisor = 1;
    for (int whole_size = TD_LONGEST_WHOLE_PART; whole_size > 0; whole_size--) {
        divisor *= 10;
        td_digit_scales.signed_doubles[0][whole_size] = 1 / (double)divisor;
        td_digit_scales.signed_doubles[1][whole_size] = -1 / (double)divisor;
        uint64_t long_divisor = divisor * 1000;
        unsigned halvings = 63 - (unsigned)__builtin_clzll(long_divisor);
        td_digit_scales.significands[whole_size] = (uint64_t)(((unsigned __int128)1 << (64 + halvings)) / long_divisor);
        td_digit_scales.halvings[whole_size] = halvings;
    }
}
